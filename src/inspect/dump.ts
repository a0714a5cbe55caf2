// A running Envoy's config in place of compiled config, with the input's EnvoyFilters tried on it.
import { uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import type { Compiled, Compiler } from '../compile/compiler.ts';
import { NOUNS } from '../compile/fault.ts';
import type { ProxyConfig } from '../compile/proxy-config.ts';
import { extensionNames } from '../compile/requests.ts';
import { isObject } from '../envoy/json.ts';
import type { Bootstrap, Cluster, Secret } from '../envoy/types.ts';
import type { ClusterBatch } from '../generate/clusters.ts';
import { extensionConfigs, patchClusters, patchListeners } from '../patch/batches.ts';
import { outcomeOf } from '../patch/outcome.ts';
import { planFor } from '../patch/plan.ts';
import { patchRouteConfiguration } from '../patch/routes.ts';
import { joinTraces, type Patched } from '../patch/trace.ts';
import { idOf } from '../resources/kinds.ts';
import type { Problem } from '../verify/problem.ts';
import { verifyCluster, verifyExtensionConfig, verifyListener, verifyRouteConfiguration } from '../verify/verify.ts';
import type { Context } from '../view/context.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { type Patch, patchesOf } from '../view/patch.ts';
import { filtersFor } from '../view/patch-selection.ts';

/** What an Envoy's `/config_dump` says, in canonical form. */
export interface ConfigDump {
  readonly file: string;
  readonly identity: ProxyIdentity;
  /** What the control plane sent. */
  readonly served: ProxyConfig;
  /** What the bootstrap holds. */
  readonly fixed: Pick<ProxyConfig, 'listeners' | 'clusters'>;
  bootstrap(): Bootstrap;
  readonly secrets: readonly Secret[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Where proxies' config comes from: the compiler, or config dumps. */
export type ConfigSource = Pick<Compiler, 'db' | 'proxies' | 'compile'>;

function hostsBehind({ metadata }: Cluster): string[] {
  const services = metadata?.filterMetadata?.istio?.services;
  return Array.isArray(services) ? services.flatMap((each) => (isObject(each) ? [String(each.host)] : [])) : [];
}

function applyPatches(db: Database, { identity, served }: ConfigDump, patches: readonly Patch[]): Patched<ProxyConfig> {
  const plan = planFor(db, patches, identity);
  const outward: Context = identity.role === 'gateway' ? 'GATEWAY' : 'SIDECAR_OUTBOUND';
  const sides = <Resource>(
    resources: readonly Resource[],
    isInbound: (resource: Resource) => boolean,
  ): { context: Context; resources: readonly Resource[] }[] =>
    identity.role === 'gateway'
      ? [{ context: outward, resources }]
      : [
          { context: outward, resources: resources.filter((each) => !isInbound(each)) },
          { context: 'SIDECAR_INBOUND', resources: resources.filter(isInbound) },
        ];
  const listeners = patchListeners(
    db,
    sides(served.listeners.flat(), ({ trafficDirection }) => trafficDirection === 'INBOUND'),
    plan,
  );
  const batches = sides(served.clusters.flat(), ({ name = '' }) => /^inbound/i.test(name)).map(
    (batch): ClusterBatch => ({
      ...batch,
      kind: 'other',
      hosts:
        batch.context === 'SIDECAR_INBOUND'
          ? Object.fromEntries(batch.resources.map((each) => [each.name, hostsBehind(each)]))
          : undefined,
    }),
  );
  const clusters = patchClusters(db, batches, plan.clusters);
  const routes = served.routes.flat().map((each) => patchRouteConfiguration(db, each, plan.sides[outward].routes, {}));
  const extensions = extensionConfigs(db, plan.extensionConfigs, extensionNames(db, listeners.value, plan));
  return {
    value: {
      listeners: listeners.value,
      routes: [routes.map(({ value }) => value)],
      clusters: clusters.value,
      endpoints: served.endpoints,
      extensionConfigs: [uniqueBy([...extensions.value, ...served.extensionConfigs.flat()], ({ name }) => name)],
    },
    trace: joinTraces([plan, listeners, clusters, ...routes, extensions].map(({ trace }) => trace)),
  };
}

const CHECKS = {
  listeners: verifyListener,
  routes: verifyRouteConfiguration,
  clusters: verifyCluster,
  extensionConfigs: verifyExtensionConfig,
};

/** What Envoy would object to in the resources that patches changed. The rest it has accepted. */
function objections({ identity, served }: ConfigDump, patched: ProxyConfig): string[] {
  return Object.entries(CHECKS).flatMap(([key, verify]) => {
    const type = key as keyof typeof CHECKS;
    const check = verify as (resource: object, extensions: ProxyIdentity['extensions']) => readonly Problem[];
    const accepted = new Map(served[type].flat().map((resource) => [resource.name, resource]));
    return patched[type].flat().flatMap((resource) => {
      const old = accepted.get(resource.name);
      if (old === resource) return [];
      const known = new Set(old && check(old, identity.extensions).map(({ message }) => message));
      const problems = check(resource, identity.extensions).filter(({ message }) => !known.has(message));
      return problems.map(({ message }) => `the ${NOUNS[type]} "${resource.name}": ${message}`);
    });
  });
}

function tryFilters(db: Database, dump: ConfigDump): Compiled {
  const { identity, fixed } = dump;
  const filters = filtersFor(db, { ...identity, targets: [] });
  const upTo = (count: number): Patch[] => filters.slice(0, count).flatMap((filter) => patchesOf(db, filter));
  const patches = upTo(filters.length);
  const { value, trace } = applyPatches(db, dump, patches);
  const [objection] = objections(dump, value);
  const bringsIt = (_: unknown, at: number): boolean =>
    objections(dump, applyPatches(db, dump, upTo(at + 1)).value).includes(objection ?? '');
  const culprit = objection && filters.find(bringsIt);
  const rejection: Diagnostic[] = culprit
    ? [
        {
          code: 'invalid-config',
          severity: 'error',
          object: idOf(culprit),
          message: `with ${idOf(culprit)}, ${identity.id} would reject ${objection}`,
        },
      ]
    : [];
  const config = {
    ...value,
    listeners: [...value.listeners, ...fixed.listeners],
    clusters: [...value.clusters, ...fixed.clusters],
  };
  return {
    config,
    meshConfig: config,
    diagnostics: [...rejection, ...trace.hazards],
    withheld: [],
    outcomes: () => patches.map((patch) => outcomeOf(trace, patch)),
  };
}

/** The dumps' proxies. The EnvoyFilters in `db` apply after all that a dump already holds, and none is withheld. */
export function dumpSource(db: Database, dumps: readonly ConfigDump[]): ConfigSource {
  const results = new Map<ConfigDump, Compiled>();
  return {
    db,
    proxies: () => dumps.map(({ identity }) => identity),
    compile({ id }) {
      const dump = dumps.find(({ identity }) => identity.id === id) as ConfigDump;
      if (!results.has(dump)) results.set(dump, tryFilters(db, dump));
      return results.get(dump) as Compiled;
    },
  };
}
