// A proxy's config as one bootstrap, which `envoy --mode validate` can check without a control plane.
import { standInCluster, standInExtensionConfig, standInListener } from '../../adapt/stand-ins.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import type { Bootstrap, Cluster } from '../../envoy/types.ts';
import { isIp } from '../../mesh/ip.ts';

const CONTROL_PLANE = ['xds-grpc', 'sds-grpc'];
const LOOPBACK = '127.0.0.1';

function mapFields(value: unknown, change: (fields: Fields) => Fields): unknown {
  if (Array.isArray(value)) return value.map((item) => mapFields(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(change(value)).map(([name, item]) => [name, mapFields(item, change)]));
}

const sharesScope = ({ typedConfig }: { readonly typedConfig?: Fields }): boolean => !!typedConfig?.statsScope;

export function staticConfig(config: ProxyConfig): Bootstrap {
  const routes = new Map(config.routes.flat().map((each) => [each.name, each]));
  const extensions = new Map(config.extensionConfigs.flat().map((each) => [each.name, standInExtensionConfig(each)]));
  const standalone = (fields: Fields): Fields => {
    // Validation fails on the shared scope of the loggers that stand in for Istio's metrics.
    if (Array.isArray(fields.accessLog) && fields.accessLog.some(sharesScope)) {
      return standalone({ ...fields, accessLog: fields.accessLog.filter((log) => !sharesScope(log)) });
    }
    const routeConfig = isObject(fields.rds) && routes.get(fields.rds.routeConfigName as string);
    if (routeConfig) return { ...fields, rds: undefined, routeConfig };
    const typedConfig = fields.configDiscovery && extensions.get(fields.name as string)?.typedConfig;
    return typedConfig ? { ...fields, configDiscovery: undefined, typedConfig } : fields;
  };
  // Checking a config must look no name up.
  const unresolved = (fields: Fields): Fields =>
    typeof fields.address === 'string' && !isIp(fields.address) ? { ...fields, address: LOOPBACK } : fields;
  const clusters = config.clusters
    .flat()
    .map(standInCluster)
    .map((each) => (each.type?.endsWith('_DNS') || each.clusterType ? (mapFields(each, unresolved) as Cluster) : each));
  const placeholders = CONTROL_PLANE.filter((name) => !clusters.some((each) => each.name === name));
  return {
    node: { id: 'analyze', cluster: 'analyze' },
    dynamicResources: {
      adsConfig: {
        apiType: 'GRPC',
        transportApiVersion: 'V3',
        grpcServices: [{ envoyGrpc: { clusterName: 'xds-grpc' } }],
      },
    },
    staticResources: {
      listeners: config.listeners.flat().map((each) => mapFields(standInListener(each), standalone) as Fields),
      clusters: [...placeholders.map((name) => ({ name, http2ProtocolOptions: {} })), ...clusters],
    },
  };
}
