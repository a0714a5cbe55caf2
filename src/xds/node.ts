import { isIP } from 'node:net';
import { unique } from '../base/collections.ts';
import { fromBinary } from '../envoy/from-binary.ts';
import { type Fields, isObject, stringsOf } from '../envoy/json.ts';
import type { Envoy, JsonObject } from '../envoy/types.ts';
import { inMebibytes, LIMITS } from '../resources/limits.ts';
import type { ProxyIdentity, ProxyRole } from '../view/identity.ts';
import { byContent } from './by-content.ts';
import { GrpcError } from './grpc-stream.ts';
import { valuesOf, WireMessage } from './wire.ts';

const NODE_TYPES: Readonly<Record<ProxyRole, string>> = { sidecar: 'sidecar', gateway: 'router' };
const EXTENSIONS_FIELD = 9;

// Envoy lists some 500 extensions on every stream, and every Envoy of one build lists the same.
const parseExtensions = byContent((bytes): readonly string[] => {
  const names = valuesOf(bytes, EXTENSIONS_FIELD).flatMap((extension) =>
    [1, 6].flatMap((number) => valuesOf(extension, number)),
  );
  return unique(names.map(String)).sort();
});

/** Reads an encoded `envoy.config.core.v3.Node` as Istio's agent writes it. */
export function identityOfNode(bytes: Buffer): ProxyIdentity {
  if (bytes.length > LIMITS.xdsNodeBytes)
    throw new GrpcError('resourceExhausted', `a node may have at most ${inMebibytes(LIMITS.xdsNodeBytes)}`);
  const node = new WireMessage(bytes);
  const [nodeType, ip = '', id = '', domain, ...surplus] = node.text(1).split('~');
  const role = (Object.keys(NODE_TYPES) as ProxyRole[]).find((known) => NODE_TYPES[known] === nodeType);
  const dot = id.lastIndexOf('.');
  if (!role || !isIP(ip) || dot < 1 || domain === undefined || surplus.length) {
    const form = 'sidecar~IP~POD.NAMESPACE~NAMESPACE.svc.cluster.local, or router~... for a gateway';
    throw new GrpcError(
      'invalidArgument',
      `the node id must be ${form}, not ${JSON.stringify(node.text(1).slice(0, 200))}`,
    );
  }
  const fields: Fields = fromBinary('envoy.config.core.v3.Node', node.stretch(3) ?? Buffer.alloc(0)).metadata ?? {};
  const metadata = stringsOf(fields);
  const namespace = id.slice(dot + 1);
  if (metadata.NAMESPACE && metadata.NAMESPACE !== namespace) {
    throw new GrpcError('invalidArgument', `the node id names ${id}, but its NAMESPACE is ${metadata.NAMESPACE}`);
  }
  const ips = metadata.INSTANCE_IPS?.split(',').filter((address) => isIP(address));
  const locality = node.message(4);
  const extensions = node.stretch(EXTENSIONS_FIELD);
  return {
    id,
    name: id.slice(0, dot),
    namespace,
    role,
    ips: ips?.length ? ips : [ip],
    serviceAccount: metadata.SERVICE_ACCOUNT || 'default',
    labels: stringsOf(fields.LABELS),
    annotations: stringsOf(fields.ANNOTATIONS),
    metadata,
    proxyConfig: isObject(fields.PROXY_CONFIG) ? fields.PROXY_CONFIG : undefined,
    locality:
      [1, 2, 3]
        .map((number) => locality?.text(number))
        .filter(Boolean)
        .join('/') || undefined,
    extensions: extensions && parseExtensions(extensions),
  };
}

/** The node with which a proxy announces this identity. Envoy adds its extensions itself. */
export function nodeOf(identity: ProxyIdentity): Envoy<'envoy.config.core.v3.Node'> {
  const { id, name, namespace, role, ips, labels, locality } = identity;
  const [region, zone, subZone] = locality?.split('/') ?? [];
  return {
    id: `${NODE_TYPES[role]}~${ips[0]}~${id}~${namespace}.svc.cluster.local`,
    cluster: `${labels.app ?? identity.metadata.WORKLOAD_NAME ?? name}.${namespace}`,
    metadata: {
      ...identity.metadata,
      NAMESPACE: namespace,
      INSTANCE_IPS: ips.join(','),
      SERVICE_ACCOUNT: identity.serviceAccount,
      LABELS: labels,
      ANNOTATIONS: identity.annotations,
      ...(identity.proxyConfig && { PROXY_CONFIG: identity.proxyConfig as JsonObject }),
    },
    locality: region ? { region, zone, subZone } : undefined,
  };
}
