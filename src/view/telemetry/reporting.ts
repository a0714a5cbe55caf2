import type { Database } from '../../base/database.ts';
import { intern, query } from '../../base/query.ts';
import type { Context } from '../context.ts';
import type { Selectable } from '../patch-selection.ts';
import { type AccessLogging, loggingOf } from './logging.ts';
import { type Metering, meteringsOf } from './metrics.ts';
import { type Side, sideOf, type TelemetrySpec, telemetriesFor } from './selection.ts';

/** What every filter chain on one side of a proxy reports. */
export interface Reporting {
  readonly meterings: readonly Metering[];
  readonly logging: AccessLogging;
}

const reporting = query(
  'reporting',
  (db, specs: readonly TelemetrySpec[], side: Side): Reporting => ({
    meterings: intern(db, meteringsOf(db, specs, side)),
    logging: intern(db, loggingOf(db, specs, side)),
  }),
);

export function reportingOf(db: Database, proxy: Selectable, context: Context): Reporting {
  const specs = telemetriesFor(db, proxy).map(({ spec }) => spec);
  return reporting(db, specs, sideOf(context));
}
