// What early Istio's objects add to the DestinationRule that a client follows.
import { compareText, nonEmpty, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { isFromEarlyIstio } from '../lower/early/lowered.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { type DestinationRule, ruleOf, type Subset, type TrafficPolicy } from './destination-rules.ts';
import { type Labels, selects } from './labels.ts';
import { objects } from './objects.ts';

export const earlyRulesFor = objects('DestinationRule').index((rule) =>
  isFromEarlyIstio(rule) ? [rule.spec.host ?? ''] : [],
);

function forPort(policy: TrafficPolicy, number: number | undefined): TrafficPolicy {
  const { portLevelSettings, tunnel: _tunnel, proxyProtocol: _protocol, retryBudget: _budget, ...whole } = policy;
  return portLevelSettings?.find(({ port }) => port?.number === number) ?? whole;
}

/** Section by section and port by port, so that a rule about connections does not take away a port's TLS. */
function overlayPolicy(lower: TrafficPolicy | undefined, upper: TrafficPolicy | undefined): TrafficPolicy | undefined {
  if (!lower || !upper) return lower ?? upper;
  const ports = unique(
    [lower, upper].flatMap(({ portLevelSettings = [] }) => portLevelSettings.map(({ port }) => port?.number)),
  );
  const portLevelSettings = nonEmpty(ports.map((number) => ({ ...forPort(lower, number), ...forPort(upper, number) })));
  return { ...lower, ...upper, portLevelSettings };
}

function overlaySubsets(lower: readonly Subset[], upper: readonly Subset[]): Subset[] {
  const byName = new Map(lower.map((subset) => [subset.name, subset]));
  for (const subset of upper) {
    const trafficPolicy = overlayPolicy(byName.get(subset.name)?.trafficPolicy, subset.trafficPolicy);
    byName.set(subset.name, { ...subset, trafficPolicy });
  }
  return [...byName.values()];
}

type Policies = Pick<DestinationRule, 'trafficPolicy' | 'subsets'>;

function overlay(lower: Policies, upper: Policies): Policies {
  return {
    ...from([field(lower, 'trafficPolicy'), field(upper, 'trafficPolicy')], {
      trafficPolicy: overlayPolicy(lower.trafficPolicy, upper.trafficPolicy),
    }),
    subsets: overlaySubsets(lower.subsets, upper.subsets),
  };
}

const narrowness = ({ spec: { workloadSelector } }: ResourceOf<'DestinationRule'>): number =>
  workloadSelector ? 1 + Object.keys(workloadSelector.matchLabels ?? {}).length : 0;

/** A user's rule for the same host lies over them, and one for a wildcard under them. Either keeps its name and its reach. */
export function withEarlyRules(
  db: Database,
  written: DestinationRule | undefined,
  client: { readonly namespace: string; readonly labels?: Labels } | undefined,
  host: string,
): DestinationRule | undefined {
  const [widest, ...others] = earlyRulesFor(db, host)
    .filter(
      ({ metadata, spec: { workloadSelector } }) =>
        !workloadSelector ||
        (metadata.namespace === client?.namespace && selects(workloadSelector.matchLabels, client.labels)),
    )
    .sort((a, b) => narrowness(a) - narrowness(b) || compareText(a.metadata.name, b.metadata.name))
    .map((each) => ruleOf(db, each));
  if (!widest) return written;
  const early = { ...widest, ...others.reduce<Policies>(overlay, widest) };
  if (!written) return early;
  return { ...written, ...(written.host === host ? overlay(early, written) : overlay(written, early)) };
}
