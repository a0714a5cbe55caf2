// Reads what an Envoy's admin interface answers to /config_dump, whichever control plane made the config.

import { present, uniqueBy } from '../base/collections.ts';
import { type Diagnostic, formatPath } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { decode } from '../envoy/decode.ts';
import { envoySchema } from '../envoy/envoy-schema.ts';
import { type Fields, isObject, stringsOf } from '../envoy/json.ts';
import { redactText } from '../envoy/redact.ts';
import { camelCase } from '../envoy/schema.ts';
import type { Envoy, EnvoyTypeName } from '../envoy/types.ts';
import type { ConfigDump } from '../inspect/dump.ts';
import { isIp } from '../mesh/ip.ts';
import { parseJsonFile } from '../resources/json-file.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { FileContent } from './file-version.ts';

const START = /^\s*\{\s*"configs"\s*:\s*\[/;
const ADMIN_TYPE = 'type.googleapis.com/envoy.admin.';

export function isConfigDump(content: FileContent): boolean {
  return 'text' in content && START.test(content.text) && content.text.includes(ADMIN_TYPE);
}

/** All that is at the end of a path, through any lists. Envoy writes snake_case, and istioctl at times camelCase. */
function collect(value: unknown, ...path: string[]): Fields[] {
  if (Array.isArray(value)) return value.flatMap((item) => (isObject(item) ? collect(item, ...path) : []));
  if (!isObject(value)) return [];
  const [name, ...rest] = path;
  return name === undefined ? [value] : collect(value[name] ?? value[camelCase(name)], ...rest);
}

/** Istio's node id is `sidecar~IP~POD.NAMESPACE~DOMAIN`. Any other Envoy counts as a gateway, named by its own id. */
function identityOf({
  id: nodeId = 'envoy',
  metadata: fields = {},
  extensions,
}: Envoy<'envoy.config.core.v3.Node'>): ProxyIdentity {
  const [type, ip = '', id = nodeId] = nodeId.split('~');
  const metadata = stringsOf(fields);
  const dot = id.lastIndexOf('.');
  const ips = (metadata.INSTANCE_IPS ?? ip).split(',').filter(isIp);
  return {
    id,
    name: dot > 0 ? id.slice(0, dot) : id,
    namespace: metadata.NAMESPACE ?? (dot > 0 ? id.slice(dot + 1) : 'default'),
    role: type === 'sidecar' ? 'sidecar' : 'gateway',
    ips: ips.length ? ips : ['127.0.0.1'],
    serviceAccount: metadata.SERVICE_ACCOUNT ?? 'default',
    labels: stringsOf(fields.LABELS),
    annotations: stringsOf(fields.ANNOTATIONS),
    metadata,
    extensions: extensions && present(extensions.flatMap(({ name, typeUrls = [] }) => [name, ...typeUrls])).sort(),
  };
}

export function readConfigDump(file: string, text: string): ConfigDump {
  const help = "take it again, with nothing else in the file: curl -s 'localhost:15000/config_dump?include_eds'";
  const diagnostics: Diagnostic[] = [];
  const source = { file, noun: 'the config dump', code: 'bad-dump', help };
  const sections = collect(parseJsonFile(text, { ...source, warn: (found) => diagnostics.push(found) }), 'configs');
  const warn = (code: string, message: string): number =>
    diagnostics.push({ code, severity: 'warning', message: redactText(message), file });
  const read = <Name extends EnvoyTypeName>(typeName: Name, ...path: string[]): Envoy<Name>[] =>
    collect(sections, ...path).map(({ '@type': _type, ...json }) => {
      const { value, errors } = decode(envoySchema, typeName, json, { keepUnknown: true });
      for (const { path: at, message } of errors.slice(0, 1)) {
        warn('bad-dump', `${formatPath(at)} of the ${path.at(-1)} "${json.name}" in ${file} is left out: ${message}`);
      }
      return value as Envoy<Name>;
    });

  for (const { name, error_state: state } of collect(sections, 'dynamic_listeners')) {
    if (isObject(state))
      warn('rejected-in-dump', `Envoy rejected an update of the listener "${name}": ${state.details}`);
  }
  const [node = {}] = read('envoy.config.core.v3.Node', 'bootstrap', 'node');
  const [listener, cluster] = ['envoy.config.listener.v3.Listener', 'envoy.config.cluster.v3.Cluster'] as const;
  const endpoints = ['dynamic_endpoint_configs', 'static_endpoint_configs'].flatMap((list) =>
    read('envoy.config.endpoint.v3.ClusterLoadAssignment', list, 'endpoint_config'),
  );
  const secret = 'envoy.extensions.transport_sockets.tls.v3.Secret';
  return {
    file,
    identity: identityOf(node),
    served: {
      listeners: [read(listener, 'dynamic_listeners', 'active_state', 'listener')],
      routes: [
        uniqueBy(
          read('envoy.config.route.v3.RouteConfiguration', 'dynamic_route_configs', 'route_config'),
          ({ name }) => name,
        ),
      ],
      clusters: [read(cluster, 'dynamic_active_clusters', 'cluster')],
      endpoints: endpoints.length ? [uniqueBy(endpoints, ({ clusterName }) => clusterName)] : [],
      extensionConfigs: [read('envoy.config.core.v3.TypedExtensionConfig', 'ecds_filters', 'ecds_filter')],
    },
    fixed: {
      listeners: [read(listener, 'static_listeners', 'listener')],
      clusters: [read(cluster, 'static_clusters', 'cluster')],
    },
    bootstrap: () => read('envoy.config.bootstrap.v3.Bootstrap', 'bootstrap')[0] ?? {},
    secrets: ['static_secrets', 'dynamic_active_secrets', 'dynamic_warming_secrets'].flatMap((list) =>
      read(secret, list, 'secret'),
    ),
    diagnostics,
  };
}

/** Tells dumps from manifests. A dump that was only found in a folder of manifests is not meant. */
export function separateDumps(contents: readonly FileContent[]): {
  readonly dumps: ConfigDump[];
  readonly manifests: FileContent[];
} {
  const manifests = contents.filter((content) => !isConfigDump(content));
  const dumps = contents.flatMap((content) =>
    'text' in content && isConfigDump(content) && !(content.incidental && manifests.length)
      ? [readConfigDump(content.name, content.text)]
      : [],
  );
  const twice = dumps.find(({ identity }, at) => dumps.findIndex((other) => other.identity.id === identity.id) < at);
  if (!twice) return { dumps, manifests };
  throw new GlassmeshError('bad-dump', `${twice.file} is a second dump of ${twice.identity.id}`, {
    help: 'to compare two dumps, use: glassmesh diff --base OLD -f NEW',
  });
}
