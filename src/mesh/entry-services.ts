import { nonEmpty } from '../base/collections.ts';
import { field, from } from '../base/origin.ts';
import { query } from '../base/query.ts';
import type { Istio, IstioEnum } from '../resources/istio.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import { aliasesOf, externalNameOf } from './aliases.ts';
import { isIp, isIpv6 } from './ip.ts';
import { kubernetesServiceWithHost } from './kubernetes-services.ts';
import { creationTime, objects } from './objects.ts';
import { parseProtocol } from './protocol.ts';
import type { Resolution, Service, ServicePort } from './service.ts';
import { trafficDistribution } from './traffic-distribution.ts';

export type ServiceEntry = ResourceOf<'ServiceEntry'>;
export type EntryPort = Istio<'istio.networking.v1alpha3.ServicePort'>;

const RESOLUTIONS: Readonly<Record<IstioEnum<'istio.networking.v1alpha3.ServiceEntry.Resolution'>, Resolution>> = {
  NONE: 'passthrough',
  STATIC: 'endpoints',
  DNS: 'dns',
  DNS_ROUND_ROBIN: 'dns-round-robin',
  DYNAMIC_DNS: 'dynamic-dns',
};

export const entriesWithHost = objects('ServiceEntry').index(({ spec }) => spec.hosts ?? []);

export function entryPort(port: EntryPort): ServicePort {
  return {
    ...from(field(port, 'name'), { name: port.name ?? '' }),
    ...from(field(port, 'number'), { port: port.number ?? 0 }),
    ...from(field(port, 'protocol'), { protocol: parseProtocol(port.protocol) }),
  };
}

/** An address or a range, with a range of one as its address. Anything else gives no service. */
function usableAddress(text: string): string[] {
  const [address = '', length] = text.split('/');
  if (!isIp(address)) return [];
  return [length === (isIpv6(address) ? '128' : '32') ? address : text];
}

/** One service for each host and address, as in istiod. */
export const entryServices = query('entryServices', (db, entry: ServiceEntry): readonly Service[] => {
  const { metadata, spec } = entry;
  const resolution = RESOLUTIONS[spec.resolution ?? 'NONE'];
  const redirected = resolution === 'passthrough' ? nonEmpty(spec.ports?.filter((port) => port.targetPort)) : undefined;
  const shared = {
    object: idOf(entry),
    registry: 'entry',
    created: creationTime(entry),
    ...from(field(metadata, 'namespace'), { namespace: metadata.namespace }),
    ...from(field(metadata, 'labels'), { labels: metadata.labels }),
    ...from(field(spec, 'ports'), { ports: spec.ports?.map(entryPort) ?? [] }),
    ...from(field(spec, 'resolution'), { resolution }),
    ...from(field(spec, 'location'), { meshExternal: spec.location !== 'MESH_INTERNAL' }),
    ...from(field(spec, 'workloadSelector'), { selector: spec.workloadSelector?.labels }),
    ...from(field(spec, 'exportTo'), { exportTo: spec.exportTo }),
    ...from(field(spec, 'subjectAltNames'), { identities: spec.subjectAltNames }),
    ...from(
      redirected?.map((port) => field(port, 'targetPort')),
      { passthroughPorts: redirected && Object.fromEntries(redirected.map((port) => [port.number, port.targetPort])) },
    ),
    ...trafficDistribution(metadata),
  } as const;
  const addressLists = spec.addresses?.flatMap(usableAddress).map((address) => [address]) ?? [[]];
  return (spec.hosts ?? []).flatMap((host) => {
    const namesake = kubernetesServiceWithHost(db, host);
    const aliases = namesake && externalNameOf(namesake) ? {} : aliasesOf(db, host);
    return addressLists.map((addresses) => ({
      ...shared,
      ...aliases,
      ...from(field(spec, 'hosts'), { host, name: host }),
      ...from(field(spec, 'addresses'), { addresses }),
    }));
  });
});
