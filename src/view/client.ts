import { present } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { firewall, intern, setting } from '../base/query.ts';
import { addressesFor } from '../mesh/addresses.ts';
import { type Labels, pickLabels } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import type { Service } from '../mesh/service.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { commonScope } from './common-view.ts';
import { type DestinationRule, destinationRuleFor, destinationsOf } from './destination.ts';
import { type Scope, scopeServices, serviceInScope } from './scope.ts';

export type IpFamily = 'ipv4' | 'ipv6' | 'dual';

/** All that outbound routing may depend on. It is small, so that many proxies share one. */
export interface Client {
  readonly scope: Scope;
  /** Only the labels that some rule asks for. */
  readonly labels: Labels;
  readonly family: IpFamily;
  /** It resolves ServiceEntry hosts to the addresses that were allocated for them. */
  readonly capturesDns: boolean;
}

function sourceSelectors({ spec: { http = [], tcp = [], tls = [] } }: ResourceOf<'VirtualService'>): Labels[] {
  const matches = [...http, ...tcp, ...tls].flatMap((rule): readonly { sourceLabels?: Labels }[] => rule.match ?? []);
  return present(matches.map((match) => match.sourceLabels));
}

const routesBySource = objects('VirtualService').index((each) => (sourceSelectors(each).length ? [''] : []));
const rulesWithSelector = objects('DestinationRule').index(({ spec }) => (spec.workloadSelector ? [''] : []));

const selectedPairs = setting('client labels in use', (db): ReadonlySet<string> => {
  const selectors = [
    ...routesBySource(db, '').flatMap(sourceSelectors),
    ...rulesWithSelector(db, '').map(({ spec }) => spec.workloadSelector?.matchLabels ?? {}),
  ];
  return new Set(selectors.flatMap((selector) => Object.entries(selector).map((pair) => pair.join('='))));
});

export function clientLabels(db: Database, labels: Labels): Labels {
  const pairs = selectedPairs(db);
  return pickLabels(
    labels,
    Object.keys(labels).filter((key) => pairs.has(`${key}=${labels[key]}`)),
  );
}

/** The DestinationRule that a client follows for a host in its scope. */
export function ruleFor(db: Database, { scope, labels }: Client, host: string): DestinationRule | undefined {
  const service = serviceInScope(db, scope, host);
  return service && destinationRuleFor(db, { namespace: scope.namespace, labels }, service);
}

/** A client with the same services, routes and rules, which those of other namespaces may share. */
export const commonClient = firewall('common client', (db, client: Client): Client => {
  const { labels, scope: own } = client;
  const scope = commonScope(db, own);
  if (scope === own) return client;
  const { overrides } = destinationsOf(db, scopeServices(db, scope), { namespace: own.namespace, labels });
  return overrides.size ? client : intern(db, { ...client, scope });
});

/** The addresses at which a client finds a service, the main one first. */
export function addressesOf(
  db: Database,
  { family, capturesDns }: Pick<Client, 'family' | 'capturesDns'>,
  service: Service,
): readonly string[] {
  return addressesFor(db, service, { ipv4: family !== 'ipv6', ipv6: family !== 'ipv4', dnsCapture: capturesDns });
}

const ofFamily = (family: IpFamily, ipv4: string, ipv6: string): readonly [string, ...string[]] =>
  family === 'dual' ? [ipv4, ipv6] : [family === 'ipv4' ? ipv4 : ipv6];

export const wildcardAddresses = (family: IpFamily): readonly [string, ...string[]] =>
  ofFamily(family, '0.0.0.0', '::');

export const loopbackAddresses = (family: IpFamily): readonly [string, ...string[]] =>
  ofFamily(family, '127.0.0.1', '::1');
