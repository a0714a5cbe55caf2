import { uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { intern, setting } from '../../base/query.ts';
import { type MtlsMode, mtlsModes } from '../../mesh/peer-authentication.ts';
import { parseProtocol } from '../../mesh/protocol.ts';
import type { Service, ServicePort } from '../../mesh/service.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import { wildcardAddresses } from '../client.ts';
import { interceptionMode, type ResolvedProxy } from '../proxy.ts';
import { isReserved, isTaken, mayOpenSocket, type PortLimits, portLimitsOf } from './port-limits.ts';
import { type Capture, captureOf } from './sidecar-entrances.ts';

/** A port on which the workload serves. */
export interface ServedPort {
  readonly targetPort: number;
  /** The service port that leads here. */
  readonly port: ServicePort;
  readonly service: Pick<Service, 'host' | 'name' | 'namespace' | 'registry'>;
  readonly address: string;
  readonly opensSocket: boolean;
  /** The Sidecar that declares it. */
  readonly madeBy?: { readonly name: string; readonly namespace: string };
}

export interface InboundPort {
  /** 0 stands for every port that has no entry. */
  readonly targetPort: number;
  readonly mtls: MtlsMode;
  /** None where traffic is passed through to whatever listens. */
  readonly served?: ServedPort;
  readonly statPattern?: string;
}

/** All that a sidecar's inbound listeners depend on. */
export interface InboundView {
  /** `virtualInbound`, unless nothing is redirected to the proxy. */
  readonly capture?: Capture;
  readonly ports: readonly InboundPort[];
}

const inboundStatPattern = setting('inbound stat pattern', (db) => {
  const mesh = meshSettings(db);
  return from(field(mesh, 'inboundClusterStatName'), { statPattern: mesh.inboundClusterStatName });
});

function declaredPorts(
  { metadata, spec }: ResourceOf<'Sidecar'>,
  proxy: ResolvedProxy,
  limits: PortLimits,
): ServedPort[] {
  // Istio names a Sidecar of the root namespace as if it were in the workload's.
  const [{ name }, { namespace }] = [metadata, proxy];
  const host = `${name}.${namespace}`;
  const owner = from([field(metadata, 'name'), field(proxy, 'namespace')], { name, namespace });
  // A Sidecar may declare the ports that the proxy captures on, but not those of its health and metrics.
  const ownLimits = { ...limits, capturing: [] };
  const ownAddress =
    proxy.ips.find((ip) => !/^(127\.|169\.254\.|fe80:|::1$)/i.test(ip)) ?? wildcardAddresses(proxy.family)[0];
  return (spec.ingress ?? []).flatMap((ingress) => {
    const port = {
      name: ingress.port?.name ?? '',
      port: ingress.port?.number ?? 0,
      protocol: parseProtocol(ingress.port?.protocol ?? ''),
    };
    const opensSocket = ingress.captureMode ? ingress.captureMode === 'NONE' : interceptionMode(proxy) === 'NONE';
    if (isReserved(ownLimits, ingress.bind, port) || (opensSocket && !mayOpenSocket(limits, port.port))) return [];
    return from([ingress, field(spec, 'workloadSelector')], {
      targetPort: port.port,
      port,
      service: from(owner, { host, name: host, namespace, registry: 'entry' }),
      ...from(field(proxy, 'ips'), { address: ingress.bind ?? ownAddress }),
      opensSocket,
      madeBy: owner,
    });
  });
}

function servicePorts(proxy: ResolvedProxy, limits: PortLimits): ServedPort[] {
  if (interceptionMode(proxy) === 'NONE') return [];
  return proxy.targets
    .filter(({ targetPort }) => !isTaken(limits, targetPort))
    .map((target) => {
      const { host, name, namespace, registry } = target.service;
      return from([field(target, 'targetPort'), target.port, field(target.service, 'selector')], {
        targetPort: target.targetPort,
        port: target.port,
        service: from(field(target.service, 'host'), { host, name, namespace, registry }),
        address: limits.wildcard,
        opensSocket: false,
      });
    });
}

export function inboundViewOf(db: Database, proxy: ResolvedProxy): InboundView {
  const { sidecar } = proxy;
  const limits = portLimitsOf(db, proxy);
  const modes = mtlsModes(db, proxy.namespace, proxy.labels);
  const portOf = (targetPort: number, served?: ServedPort): InboundPort => ({
    ...from([served, field(modes, 'ports')], { targetPort }),
    ...from(modes, { mtls: modes.ports[targetPort] ?? modes.mode }),
    served,
    ...inboundStatPattern(db),
  });
  const served = sidecar?.spec.ingress ? declaredPorts(sidecar, proxy, limits) : servicePorts(proxy, limits);
  const known =
    sidecar?.spec.ingress?.map(({ port }) => port?.number) ?? proxy.targets.map(({ targetPort }) => targetPort);
  const passedThrough = [
    0,
    ...Object.keys(modes.ports)
      .map(Number)
      .filter((port) => !known.includes(port)),
  ];
  return intern(db, {
    capture: captureOf(db, proxy, 'inbound'),
    ports: [
      ...passedThrough.map((port) => portOf(port)),
      ...uniqueBy(served, ({ targetPort }) => targetPort)
        .sort((a, b) => a.targetPort - b.targetPort)
        .map((each) => portOf(each.targetPort, each)),
    ],
  });
}
