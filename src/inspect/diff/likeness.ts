// What tells sidecars apart. It goes by which objects reach a proxy and not by what they mean, so it holds for any kind.
import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { query } from '../../base/query.ts';
import { refusalsFor } from '../../compile/refusals.ts';
import type { Fields } from '../../envoy/json.ts';
import { type Labels, selects } from '../../mesh/labels.ts';
import { objects } from '../../mesh/objects.ts';
import type { ServiceTarget } from '../../mesh/service.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import { type IstioKind, idOf, type ResourceOf, SPEC_TYPES } from '../../resources/kinds.ts';
import { destinationRuleFor } from '../../view/destination.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { placeOf } from '../../view/place.ts';
import { resolveProxy } from '../../view/proxy.ts';

export interface Likeness {
  /** Proxies for which this is equal get config that differs only in the names below. */
  readonly shape: unknown;
  /** What shows in its config only as itself, such as its address and its services' hosts. */
  readonly names: Readonly<Record<string, string>>;
  /** The objects that are about this workload alone. */
  readonly own: unknown;
}

interface Selecting {
  readonly resource: ResourceOf<IstioKind>;
  readonly labels: Labels | undefined;
  /** What it does to a workload that it selects. */
  readonly effect: unknown;
}

const NAMING_METADATA = new Set(['NAME', 'POD_NAME', 'INSTANCE_IPS', 'SERVICE_ACCOUNT', 'WORKLOAD_NAME', 'OWNER']);

const selectingIn = query('objects with selectors', (db, namespace: string): readonly Selecting[] =>
  (Object.keys(SPEC_TYPES) as IstioKind[]).flatMap((kind) =>
    objects(kind)
      .inNamespace(db, namespace)
      .flatMap((resource) => {
        const { selector, workloadSelector, ...rest } = resource.spec as Fields;
        const { labels, matchLabels } = (selector ?? workloadSelector ?? {}) as {
          labels?: Labels;
          matchLabels?: Labels;
        };
        // Workloads often have a policy each, of the same content. Other kinds apply in an order that their names decide.
        const effect = kind === 'AuthorizationPolicy' ? [rest, resource.metadata.annotations] : idOf(resource);
        return labels || matchLabels ? [{ resource, labels: labels ?? matchLabels, effect }] : [];
      }),
  ),
);

/** The hosts, service names and metadata keys by which some object singles a workload out without a selector. */
const namesInUse = query('names that objects match', (db): ReadonlySet<unknown> => {
  const matches = objects('EnvoyFilter')
    .all(db)
    .flatMap(({ spec }) => (spec.configPatches ?? []).map(({ match = {} }) => match));
  const references = (Object.keys(SPEC_TYPES) as IstioKind[])
    .flatMap((kind) => objects(kind).all(db))
    .flatMap(({ spec }) => [(spec as Fields).targetRef ?? (spec as Fields).targetRefs ?? []].flat() as Fields[]);
  return new Set([
    ...matches.flatMap(({ cluster, proxy }) => [cluster?.service, ...Object.keys(proxy?.metadata ?? {})]),
    ...references.map(({ name }) => name),
  ]);
});

export function likenessOf(db: Database, identity: ProxyIdentity): Likeness {
  const proxy = resolveProxy(db, identity);
  const { id, role, namespace, labels, targets, metadata } = proxy;
  const used = namesInUse(db);
  const selecting = unique([rootNamespace(db), namespace])
    .flatMap((each) => selectingIn(db, each))
    .filter((each) => selects(each.labels, labels));
  const rules = targets.map(({ service }) => [
    destinationRuleFor(db, { namespace }, service),
    destinationRuleFor(db, { namespace, labels }, service),
  ]);
  const shapeOf = ({ service, port, targetPort }: ServiceTarget, at: number): unknown => {
    const { resolution, registry, meshExternal, exportTo, host, name } = service;
    // A headless service's listeners leave out the pod's own address.
    const matters = resolution !== 'endpoints' || used.has(host) || used.has(name);
    const policies = rules[at]?.flatMap((rule) => rule?.trafficPolicy ?? []);
    return [port, targetPort, registry, meshExternal, exportTo, matters && host, policies];
  };
  const isAlone = role === 'gateway' || Object.values(labels).some((value) => used.has(value));
  return {
    shape: [
      [isAlone && id, proxy.client, proxy.config, proxy.sidecar, proxy.annotations, proxy.locality],
      [placeOf(db, proxy, 'all'), refusalsFor(db, proxy), targets.map(shapeOf), selecting.map(({ effect }) => effect)],
      Object.entries(metadata).filter(([key]) => !NAMING_METADATA.has(key) || used.has(key)),
      Object.keys(labels).sort(),
    ],
    names: {
      ...labels,
      ' id': id,
      ' account': proxy.serviceAccount,
      ' services': targets.map(({ service }) => service.host).join(),
      ' rules': rules.flatMap((pair) => pair.map((rule) => rule?.object)).join(),
      ' policies': selecting.map(({ resource }) => idOf(resource)).join(),
    },
    own: [identity, labels, targets, rules, selecting],
  };
}
