import type { Database } from '../../../base/database.ts';
import type { FieldPath } from '../../../base/diagnostic.ts';
import type { Bootstrap } from '../../../envoy/types.ts';
import { outboundClusterName, parseClusterName } from '../../../generate/cluster-name.ts';
import { qualifyHost } from '../../../mesh/host.ts';
import { objects } from '../../../mesh/objects.ts';
import { servicesWithHost } from '../../../mesh/services.ts';
import { nearest } from '../../../resources/nearest.ts';
import { proxyContainer } from '../../../resources/pod.ts';
import type { Patch } from '../../../view/patch.ts';
import { clusterNamesOf, hasCluster, whyHidden } from '../clusters.ts';
import { scriptsIn } from '../lua.ts';
import { messagesOf } from '../messages.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import type { View } from '../views.ts';
import { fieldName, listOf, proxiesOf, titleOf } from '../words.ts';

/** Istio's agent puts these in the bootstrap. */
const IN_BOOTSTRAP = [
  'xds-grpc',
  'sds-grpc',
  'agent',
  'prometheus_stats',
  'zipkin',
  'envoy_accesslog_service',
  'envoy_metrics_service',
];

/** The field that names a cluster, where it is not called `cluster` or `collectorCluster`. */
function clusterField(type: string): string | undefined {
  if (type.endsWith('.GrpcService.EnvoyGrpc')) return 'clusterName';
  if (type.endsWith('.ApiConfigSource')) return 'clusterNames';
  if (type.endsWith('aggregate.v3.ClusterConfig')) return 'clusters';
  return type.endsWith('.WeightedCluster.ClusterWeight') ? 'name' : undefined;
}

function referencesIn(patch: Patch): { name: string; path: FieldPath; by: string }[] {
  const messages = messagesOf(patch);
  const inFields = messages.flatMap(({ type, value, path }) =>
    (type.endsWith('.Node') ? [] : [clusterField(type) ?? 'cluster', 'collectorCluster']).flatMap((field) =>
      [value[field]]
        .flat()
        .flatMap((name) =>
          typeof name === 'string' ? { name, path: [...path, field], by: fieldName([...path.slice(-1), field]) } : [],
        ),
    ),
  );
  const inLua = scriptsIn(messages).flatMap(({ calls, path }) =>
    calls.flatMap(({ name: method, args: [name], line }) =>
      method === 'httpCall' && name ? { name, path, by: `httpCall on line ${line} of its Lua` } : [],
    ),
  );
  return [...inFields, ...inLua];
}

function isKnown(db: Database, view: View, name: string): boolean {
  if (hasCluster(view, name) || IN_BOOTSTRAP.includes(name)) return true;
  const { proxy, draft } = view;
  const patched = draft.selection.plan.bootstrap.flatMap(
    ({ value }) => (value as Bootstrap).staticResources?.clusters ?? [],
  );
  const pod = objects('Pod').named(db, proxy.namespace, proxy.name);
  const hasOwnBootstrap =
    'sidecar.istio.io/bootstrapOverride' in proxy.annotations ||
    (pod && proxyContainer(pod)?.env?.some((variable) => variable.name === 'ISTIO_BOOTSTRAP_OVERRIDE'));
  const files = objects('ConfigMap')
    .inNamespace(db, proxy.namespace)
    .flatMap(({ data = {} }) => Object.values(data));
  // A pod's own bootstrap may hold any cluster but a service's.
  const mayBeOwn = hasOwnBootstrap || files.some((text) => /static_?resources/i.test(text) && text.includes(name));
  return patched.some((each) => each.name === name) || (mayBeOwn && !parseClusterName(name));
}

function advise(db: Database, view: View, name: string, home: string): [string, string] {
  const written = parseClusterName(name)?.host ?? name.replace(/:\d+$/, '');
  const hosts = [
    written,
    qualifyHost(written, home),
    qualifyHost(written, view.proxy.namespace),
    `${written}.svc.cluster.local`,
    `${written}.cluster.local`,
  ];
  const names = clusterNamesOf(view);
  const longer = names
    .flatMap((each) => parseClusterName(each)?.host ?? [])
    .filter((host) => host.startsWith(`${written}.`));
  const [service] = [...hosts, ...longer].flatMap((host) => servicesWithHost(db, host));
  const hidden = service && whyHidden(db, view, service.host);
  if (hidden) return [`, because ${hidden.why}`, hidden.help];
  const siblings = names.filter((each) => service && parseClusterName(each)?.host === service.host);
  const samePort = service && outboundClusterName(service.host, parseClusterName(name)?.port ?? 0);
  if (siblings.length)
    return [
      `; for that host it has ${listOf(siblings)}`,
      `use "${siblings.find((each) => each === samePort) ?? siblings[0]}": the name holds the Service port, not the target port, and the full host`,
    ];
  const meant = nearest(name, names);
  return [
    '',
    `${meant ? `did you mean "${meant}"? Otherwise ` : ''}add a Service or ServiceEntry for the host and use outbound|PORT||HOST, or ADD a CLUSTER of that name for these proxies`,
  ];
}

export const missingCluster: Rule = {
  code: 'missing-cluster',
  severity: 'error',
  explanation: `A filter, a route or a Lua httpCall in a patch names a cluster that the proxy lacks. Envoy rejects the
    config, or each call fails. A service's cluster is named outbound|PORT|SUBSET|HOST, with the Service port and the full
    host, and exists only where the service is exported and imported.`,
  *check({ db, runs }) {
    for (const { filter, patch, applied } of runs) {
      for (const { name, path, by } of referencesIn(patch)) {
        const lacking = applied.filter((view) => !isKnown(db, view, name));
        if (!lacking[0]) continue;
        const maker = runs.find(
          (run) => run.patch.applyTo === 'CLUSTER' && run.patch.operation === 'ADD' && run.patch.value.name === name,
        )?.patch;
        const [why, help] = maker
          ? [
              `; ${titleOf(maker)} adds it, but not there`,
              `give ${titleOf(maker)} the context, selector and namespace of this patch`,
            ]
          : advise(db, lacking[0], name, filter.metadata.namespace);
        yield {
          ...atValue(patch, path),
          cause: `cluster ${patch.index} ${name}`,
          message: `${titleOf(patch)} names the cluster "${name}" (${by}), which does not exist on ${proxiesOf(lacking)}${why}`,
          help,
        };
      }
    }
  },
};
