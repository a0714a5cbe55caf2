import { nonEmpty } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { query } from '../base/query.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import type { ServicePort as KubernetesPort, ServiceSpec } from '../resources/kubernetes.ts';
import { aliasesOf, externalNameOf } from './aliases.ts';
import { parseServiceHost, serviceHost } from './host.ts';
import { creationTime, objects } from './objects.ts';
import { protocolOfPort } from './protocol.ts';
import type { Service, ServicePort } from './service.ts';
import { spiffeId } from './spiffe.ts';
import { trafficDistribution } from './traffic-distribution.ts';

const EXPORT_TO = 'networking.istio.io/exportTo';
const IDENTITIES = 'alpha.istio.io/canonical-serviceaccounts';
const SERVICE_ACCOUNTS = 'alpha.istio.io/kubernetes-serviceaccounts';

const commaList = (text: string | undefined): string[] => (text ? text.split(',') : []);

function portOf(port: KubernetesPort): ServicePort {
  return {
    ...from(field(port, 'name'), { name: port.name ?? '' }),
    ...from(field(port, 'port'), { port: port.port }),
    ...from(field(port, 'appProtocol', 'name', 'protocol'), { protocol: protocolOfPort(port) }),
  };
}

function virtualAddresses({ clusterIP, clusterIPs }: ServiceSpec): readonly string[] {
  if (!clusterIP || clusterIP === 'None') return [];
  return nonEmpty(clusterIPs) ?? [clusterIP];
}

export const kubernetesService = query('kubernetesService', (db, resource: ResourceOf<'Service'>): Service => {
  const { metadata, spec } = resource;
  const { name, namespace, annotations } = metadata;
  const host = serviceHost(name, namespace);
  const externalName = externalNameOf(resource);
  const identities = [
    ...commaList(annotations?.[IDENTITIES]),
    ...commaList(annotations?.[SERVICE_ACCOUNTS]).map((account) => spiffeId(db, namespace, account)),
  ];
  return {
    object: idOf(resource),
    registry: 'kubernetes',
    created: creationTime(resource),
    ...from(field(metadata, 'name', 'namespace'), { host }),
    ...from(field(metadata, 'name'), { name }),
    ...from(field(metadata, 'namespace'), { namespace }),
    ...from(field(metadata, 'labels'), { labels: metadata.labels }),
    ...from(field(spec, 'clusterIP', 'clusterIPs'), { addresses: virtualAddresses(spec) }),
    ...from(field(spec, 'ports'), { ports: spec.ports?.map(portOf) ?? [] }),
    ...from(field(spec, 'type', 'clusterIP'), {
      resolution: spec.clusterIP === 'None' ? 'passthrough' : externalName ? 'alias' : 'endpoints',
    }),
    ...from(field(spec, 'externalName'), { externalName, meshExternal: externalName !== undefined }),
    ...from(field(spec, 'selector'), { selector: spec.selector }),
    ...from(field(spec, 'internalTrafficPolicy'), { nodeLocal: spec.internalTrafficPolicy === 'Local' || undefined }),
    ...from(field(annotations, EXPORT_TO), {
      exportTo: nonEmpty(commaList(annotations?.[EXPORT_TO]).map((target) => target.trim())),
    }),
    ...from(field(annotations, IDENTITIES, SERVICE_ACCOUNTS), { identities: nonEmpty(identities) }),
    ...trafficDistribution(metadata, spec),
    ...(externalName ? {} : aliasesOf(db, host)),
  };
});

export function kubernetesServiceWithHost(db: Database, host: string): ResourceOf<'Service'> | undefined {
  const parts = parseServiceHost(host);
  return parts && objects('Service').named(db, parts.namespace, parts.name);
}
