import { uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { fieldOrigins, type Origin, originsOf, type PlacedOrigin, type PlaceOrigin } from '../../base/origin.ts';
import { redact } from '../../envoy/redact.ts';
import { objectId } from '../../resources/kinds.ts';
import { gatewayServers } from '../../view/gateway.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { inboundViewOf } from '../../view/listener/inbound.ts';
import { type ResolvedProxy, resolveProxy } from '../../view/proxy.ts';
import { type Inspection, type Position, positionOf } from '../inspection.ts';
import { type Pipeline, pipelinesOf } from './filters.ts';
import { type AppliedObject, objectsOn } from './policies.ts';
import { type DescribedRoute, routesOf } from './routes.ts';

interface DescribedPort {
  /** The one that the pod listens on. 0 stands for all others, which are passed through. */
  readonly port: number;
  /** `AUTO` is detected on each connection. */
  readonly protocol: string;
  /** A sidecar's mode of mutual TLS, or the TLS mode of a gateway's server. */
  readonly tls: string;
  /** The service and its port, or a server's hosts. */
  readonly serves: readonly string[];
  readonly origins: readonly PlacedOrigin[];
}

export interface WorkloadDescription
  extends Position,
    Pick<ProxyIdentity, 'role' | 'serviceAccount' | 'ips' | 'labels'> {
  readonly proxy: string;
  readonly istioVersion?: string;
  readonly ports: readonly DescribedPort[];
  readonly objects: readonly AppliedObject[];
  readonly routes: readonly DescribedRoute[];
  readonly pipelines: readonly Pipeline[];
  readonly diagnostics: readonly Diagnostic[];
}

function portsOf(db: Database, proxy: ResolvedProxy, place: PlaceOrigin): DescribedPort[] {
  const cite = (origins: readonly Origin[]): PlacedOrigin[] =>
    uniqueBy(
      origins.map(place).filter(({ implied }) => !implied),
      ({ object }) => object,
    );
  if (proxy.role === 'gateway') {
    return gatewayServers(db, proxy).map((server) => ({
      port: server.port,
      protocol: server.protocol,
      tls: server.protocol === 'HTTP' || !server.spec.tls ? 'none' : (server.spec.tls.mode ?? 'PASSTHROUGH'),
      serves: (server.spec.hosts ?? []).map((host) => `${host}:${server.spec.port?.number}`),
      origins: cite([...fieldOrigins(server.spec, 'port'), ...fieldOrigins(server, 'port')]),
    }));
  }
  const ports = inboundViewOf(db, proxy).ports.map((each): DescribedPort => {
    const { targetPort, mtls, served } = each;
    const others = proxy.targets.filter((target) => target.targetPort === targetPort);
    const services = served && !others.length ? [served] : others;
    return {
      port: targetPort,
      protocol: served?.port.protocol ?? 'AUTO',
      tls: mtls,
      serves: services.map(({ service, port }) => `${service.host}:${port.port}${port.name && ` (${port.name})`}`),
      origins: cite([...originsOf(served?.port), ...originsOf(served), ...fieldOrigins(each, 'mtls')]),
    };
  });
  return ports.sort((a, b) => (a.port || Infinity) - (b.port || Infinity));
}

/** All that applies to one workload. The source must record origins. */
export function describeWorkload({ source, place, locate }: Inspection, identity: ProxyIdentity): WorkloadDescription {
  const { db } = source;
  const { id, name, namespace, role, serviceAccount, ips, labels, metadata } = identity;
  const proxy = resolveProxy(db, identity);
  const compiled = source.compile(identity);
  return {
    proxy: id,
    role,
    serviceAccount,
    ips,
    labels,
    istioVersion: metadata.ISTIO_VERSION,
    ...positionOf(place, objectId('Pod', namespace, name)),
    ...redact({
      ports: portsOf(db, proxy, place),
      objects: objectsOn(db, proxy, compiled, place),
      routes: uniqueBy(routesOf(compiled.meshConfig, place), (route) => JSON.stringify(route)),
      pipelines: pipelinesOf(compiled.meshConfig.listeners.flat(), role === 'gateway', place),
    }),
    diagnostics: compiled.diagnostics.map((each) => locate(each)),
  };
}
