import { byIdentity } from '../../base/cached.ts';
import { groupBy, present } from '../../base/collections.ts';
import { redactText } from '../../envoy/redact.ts';
import { analyze } from '../../inspect/analyze/analyze.ts';
import type { Model } from '../sandbox/model.ts';
import { describeRequest, type Request } from '../sandbox/request.ts';
import type { Seen } from './check-run-time.ts';
import type { Evidence } from './result.ts';

const MOST_SHOWN = 5;

const findingsIn = byIdentity(({ plain, inputs }: Model) => analyze(plain, plain.proxies(), inputs));

function describeRecords({ proxy, records }: Seen): string[] {
  const lines = records.map(({ status, flags, details, cluster }) =>
    present([status ? `${status}` : 'no status', flags !== '-' && flags, details, cluster && `to ${cluster}`]).join(
      ' ',
    ),
  );
  return [...groupBy(lines, redactText)]
    .slice(0, MOST_SHOWN)
    .map(([line, { length }]) => `${proxy}: ${line}${length > 1 ? ` (${length} times)` : ''}`);
}

export function evidenceFor(model: Model, request: Request, seen: readonly Seen[]): Evidence {
  const { steps, outcome } = model.trace(request) ?? {};
  const cited = new Set(
    (steps ?? []).flatMap((step) => [step, ...(step.also ?? [])].flatMap(({ object }) => object ?? [])),
  );
  return {
    request: describeRequest(request),
    trace: steps && outcome && { steps, outcome },
    observed: seen.flatMap(describeRecords),
    findings: findingsIn(model)
      .filter(({ object = '', severity }) => cited.has(object) && severity !== 'info')
      .slice(0, MOST_SHOWN),
  };
}
