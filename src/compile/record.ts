import type { ObjectId } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { isObject } from '../envoy/json.ts';
import type { Ban } from './bans.ts';
import type { Version } from './history.ts';
import type { Standing } from './standing.ts';

export const RECORD_VERSION = 1;

/** What the compiler must remember for a restart to change nothing. Plain JSON, with no Secret. */
export interface AcceptedRecord {
  readonly version: typeof RECORD_VERSION;
  readonly revision: number;
  readonly objects: Readonly<Record<ObjectId, readonly Version[]>>;
  /** By `workloadOf`. */
  readonly workloads: Readonly<Record<string, Standing>>;
  /** By `peersOf`. */
  readonly bans: Readonly<Record<string, readonly Ban[]>>;
}

const allValues = (table: unknown, fits: (value: unknown) => boolean): boolean =>
  isObject(table) && Object.values(table).every(fits);
const hasRevision = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && Number.isFinite(value.revision);
const listOf =
  (fits: (item: unknown) => boolean) =>
  (list: unknown): boolean =>
    Array.isArray(list) && list.every(fits);

export function readRecord(data: unknown): AcceptedRecord {
  const help =
    'move the state folder away to start afresh; objects that are invalid now will then have no earlier version';
  if (isObject(data) && typeof data.version === 'number' && data.version > RECORD_VERSION) {
    const message = `the record of accepted objects has version ${data.version}, and this glassmesh reads up to ${RECORD_VERSION}`;
    throw new GlassmeshError('state-version', message, { help: `use the newer glassmesh, or ${help}` });
  }
  const whole =
    hasRevision(data) &&
    data.version === RECORD_VERSION &&
    allValues(
      data.objects,
      listOf((each) => hasRevision(each) && isObject(each.resource) && isObject(each.resource.metadata)),
    ) &&
    allValues(data.workloads, (each) => hasRevision(each) && isObject(each.held) && Array.isArray(each.refusing)) &&
    allValues(data.bans, listOf(hasRevision));
  if (!whole) throw new GlassmeshError('state-damaged', 'the record of accepted objects is damaged', { help });
  return data as unknown as AcceptedRecord;
}
