import type { Database } from '../../../base/database.ts';
import { objects } from '../../../mesh/objects.ts';
import { type Condition, listValues, type MatchValue, type Miss } from '../../../patch/miss.ts';
import { idOf } from '../../../resources/kinds.ts';
import type { Patch } from '../../../view/patch.ts';
import { atMiss, totalMisses } from '../misses.ts';
import type { Finding, Rule } from '../rule.ts';
import type { PatchRun, Survey } from '../survey.ts';
import { tryMatch } from '../trial.ts';
import type { View } from '../views.ts';
import { titleOf } from '../words.ts';

interface PortPair {
  readonly service: string;
  readonly port: number;
  readonly targetPort: number;
}

/** The conditions that are a port, or a name with a port in it. */
const HAS_PORT =
  /[pP]ort(Number)?$|^(listener|listener.filterChain|routeConfiguration|routeConfiguration.vhost|cluster)\.name$/;

const ownPairs = ({ proxy }: View): PortPair[] =>
  proxy.targets.map(({ service, port, targetPort }) => ({ service: service.object, port: port.port, targetPort }));

/** A named target port has a number only on the pods behind it. */
const allPairs = ({ db, views }: Survey): PortPair[] => [...numberedPairs(db), ...views.flatMap(ownPairs)];

const numberedPairs = (db: Database): PortPair[] =>
  objects('Service')
    .all(db)
    .flatMap((service) =>
      (service.spec.ports ?? []).flatMap(({ port, targetPort }) =>
        typeof targetPort === 'number' ? { service: idOf(service), port, targetPort } : [],
      ),
    );

function withPort(wanted: MatchValue, old: number, next: number): MatchValue {
  if (typeof wanted === 'number') return wanted === old ? next : wanted;
  return wanted.replace(/(?<=^|[|:_]|^https?\.)\d+(?=$|[|.])/g, (digits) =>
    Number(digits) === old ? String(next) : digits,
  );
}

function whichPort({ match: { context } }: Patch, condition: Condition, view: View, needsTarget: boolean): string {
  const side =
    view.proxy.role === 'gateway'
      ? "a gateway's"
      : needsTarget || context === 'SIDECAR_INBOUND'
        ? "a sidecar's inbound"
        : "a sidecar's outbound";
  return `${side} ${condition.split('.', 1)[0]} matches use the ${needsTarget ? 'target' : 'Service'} port${condition.endsWith('name') ? ' in this name' : ''}`;
}

function translate(
  survey: Survey,
  run: PatchRun,
  view: View,
  { condition, wanted, found }: Miss,
  others: readonly PortPair[],
): Finding | undefined {
  if (wanted === undefined || !HAS_PORT.test(condition)) return undefined;
  const { patch } = run;
  const isOwn =
    patch.match.context === 'SIDECAR_INBOUND' || (view.proxy.role === 'gateway' && patch.applyTo !== 'CLUSTER');
  const own =
    patch.match.context === 'SIDECAR_OUTBOUND' || (view.proxy.role === 'gateway' && !isOwn) ? [] : ownPairs(view);
  const named = patch.match.cluster?.service ?? String(wanted);
  const isNamed = ({ service }: PortPair): number =>
    Number(named.includes(`${service.split('/').slice(1).reverse().join('.')}.`));
  const guesses = [
    ...own.map((pair) => ({ pair, needsTarget: true, value: withPort(wanted, pair.port, pair.targetPort) })),
    ...(isOwn ? own : others.toSorted((a, b) => isNamed(b) - isNamed(a))).map((pair) => ({
      pair,
      needsTarget: false,
      value: withPort(wanted, pair.targetPort, pair.port),
    })),
  ];
  const guess = guesses.find(({ value }) => value !== wanted && found.includes(value));
  if (!guess) return undefined;
  const { pair, needsTarget, value } = guess;
  const given = needsTarget
    ? `${pair.port} is the Service port of ${pair.service}, whose target port is ${pair.targetPort}`
    : `${pair.targetPort} is the target port of ${pair.service}, whose Service port is ${pair.port}`;
  const inbound =
    patch.match.context === 'SIDECAR_OUTBOUND' &&
    tryMatch(survey.db, run, view, ['context'], 'SIDECAR_INBOUND').outcome === 'applied';
  return {
    ...atMiss(patch, condition),
    message: `${titleOf(patch)} matches nothing on ${view.proxy.id}: ${condition} is ${wanted}, but ${given}, and ${whichPort(patch, condition, view, needsTarget)}; found ${listValues(found)}`,
    help: `set match.${condition} to ${value}${inbound ? '; or, for the requests that the pod receives, set match.context to SIDECAR_INBOUND' : ''}`,
  };
}

/** Without a context, the Service port of a selected workload does match: the pod's outbound listener for that port. */
function* onlyOutbound(survey: Survey): Iterable<Finding> {
  for (const run of survey.runs) {
    const { context, listener } = run.patch.match;
    if (context || !listener?.portNumber || !run.filter.spec.workloadSelector) continue;
    const view = run.applied.find(
      (each) => each.proxy.role === 'sidecar' && ownPairs(each).some(({ port }) => port === listener.portNumber),
    );
    const miss = view && tryMatch(survey.db, run, view, ['context'], 'SIDECAR_INBOUND').miss;
    const finding = miss && translate(survey, run, view, miss, []);
    if (!finding) continue;
    yield {
      ...finding,
      message: `${finding.message.replace('matches nothing', 'matches only outgoing traffic, and nothing inbound')}`,
      help: `${finding.help}, and match.context to SIDECAR_INBOUND; if outgoing traffic is meant, set it to SIDECAR_OUTBOUND`,
    };
  }
}

export const wrongPort: Rule = {
  code: 'wrong-port',
  severity: 'warning',
  explanation: `A patch names a Service's port where its target port is needed, or the reverse. The target port is in a
    gateway's listeners and in all that is inbound on a sidecar. The Service port is in a gateway's route
    configurations, in outbound clusters, and in all that is outbound on a sidecar. The finding gives the number to use.`,
  *check(survey) {
    const misses = totalMisses(survey);
    const others = misses.length ? allPairs(survey) : [];
    for (const { run, views } of misses) {
      for (const { view, miss } of run.results) {
        const finding = miss && views.includes(view) && translate(survey, run, view, miss, others);
        if (!finding) continue;
        yield finding;
        break;
      }
    }
    yield* onlyOutbound(survey);
  },
};
