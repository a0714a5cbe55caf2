// Which proxies an object can bear on, told without compiling them, and why that may be none.

import type { Database } from '../../base/database.ts';
import { refusals } from '../../compile/refusals.ts';
import { idleParts } from '../../lower/early/hosts.ts';
import { servingOf } from '../../lower/ingress/classes.ts';
import { hostOf } from '../../mesh/destination-rules.ts';
import { hostWithin } from '../../mesh/host.ts';
import { selects } from '../../mesh/labels.ts';
import { targetOf } from '../../mesh/objects.ts';
import type { Service } from '../../mesh/service.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import { MESH_GATEWAY, virtualService } from '../../mesh/virtual-services.ts';
import { idOf, type Resource, type ResourceOf } from '../../resources/kinds.ts';
import { destinationRuleFor } from '../../view/destination.ts';
import { egressVirtualServices } from '../../view/egress.ts';
import { gatewayServers } from '../../view/gateway.ts';
import { type Attachment, attaches } from '../../view/patch-selection.ts';
import type { ResolvedProxy } from '../../view/proxy.ts';
import { scopeServices } from '../../view/scope.ts';
import { attachmentOfPolicy } from '../../view/security/selection.ts';
import { formatLabels } from '../names.ts';

export interface Reach {
  /** It may say yes for a proxy that the object leaves as it is. */
  includes(proxy: ResolvedProxy): boolean;
  readonly whyNone: string;
  /** Why it changes nothing, where that is known beforehand. */
  readonly whyIdle?: string;
  /** The object that is in force in its place. */
  rivalOn?(proxy: ResolvedProxy): string | undefined;
}

export function whyRefused(db: Database, resource: Resource): string | undefined {
  const [error] = refusals.get(db, idOf(resource))?.errors ?? [];
  return error && `${targetOf(db).withholdInvalid ? 'it is invalid' : 'Istio would refuse it'} (${error.message})`;
}

export function whyUnattached(db: Database, { namespace, selector, targetRefs }: Attachment, noun: string): string {
  if (targetRefs) return `it selects no proxy: none in ${namespace} is behind its targetRefs`;
  const root = rootNamespace(db);
  const where = namespace === root ? 'in the mesh' : `in ${namespace}`;
  const cause = formatLabels(selector)
    ? `none ${where} has the labels ${formatLabels(selector)}`
    : `there is none ${where}`;
  return `it selects no proxy: ${cause}${namespace === root ? '' : `, and only ${noun} in ${root} reaches other namespaces`}`;
}

const attached = (db: Database, attachment: Attachment): Reach => ({
  includes: (proxy) => attaches(db, attachment, proxy),
  whyNone: whyUnattached(db, attachment, 'one'),
});

/** The services that a proxy can call or that it serves. */
const servicesOf = (db: Database, proxy: ResolvedProxy): Service[] => [
  ...scopeServices(db, proxy.scope),
  ...proxy.targets.map(({ service }) => service),
];

function ofRoutes(db: Database, resource: ResourceOf<'VirtualService'>): Reach {
  const routes = virtualService(db, idOf(resource));
  // A delegate is in force wherever those that name it are.
  if (!routes) return { includes: () => true, whyNone: 'the mesh has no proxies' };
  const gateways = routes.gateways.filter((name) => name !== MESH_GATEWAY);
  const causes = [
    ...(gateways.length ? [`no proxy serves the Gateway ${gateways.join(' or ')}`] : []),
    ...(routes.gateways.includes(MESH_GATEWAY) ? ['no sidecar imports it'] : []),
  ];
  return {
    includes: (proxy) =>
      proxy.scope.egress?.some((egress) => egressVirtualServices(db, egress).some(({ id }) => id === routes.id)) ??
      gatewayServers(db, proxy).some(({ gateway }) => gateways.includes(gateway)),
    whyNone: `it reaches no proxy: ${causes.join(', and ')}`,
  };
}

function ofIngress(db: Database, resource: ResourceOf<'Ingress'>): Reach {
  const serving = servingOf(db, idOf(resource));
  if (!serving || 'why' in serving) return { includes: () => false, whyNone: `it is not served: ${serving?.why}` };
  const { selector } = serving.gateway;
  return {
    includes: ({ role, labels }) => role === 'gateway' && selects(selector, labels),
    whyNone: `it reaches no proxy: no gateway has the labels ${formatLabels(selector)}`,
  };
}

function ofRule(db: Database, resource: ResourceOf<'DestinationRule'>): Reach {
  const host = hostOf(resource);
  const serviceOn = (proxy: ResolvedProxy): Service | undefined =>
    servicesOf(db, proxy).find((service) => hostWithin(service.host, host));
  return {
    includes: (proxy) => serviceOn(proxy) !== undefined,
    whyNone: `it reaches no proxy: none sees a service with the host ${host}`,
    rivalOn: (proxy) => destinationRuleFor(db, proxy, serviceOn(proxy) as Service)?.object,
  };
}

export function reachOf(db: Database, resource: Resource): Reach {
  const { namespace = '' } = resource.metadata;
  const seeing =
    (test: (service: Service) => boolean): Reach['includes'] =>
    (proxy) =>
      servicesOf(db, proxy).some(test);
  switch (resource.kind) {
    case 'AuthorizationPolicy':
    case 'RequestAuthentication':
    case 'Telemetry':
    case 'ProxyConfig':
      return attached(db, attachmentOfPolicy(resource as ResourceOf<'AuthorizationPolicy'>));
    case 'PeerAuthentication': {
      // Clients choose between mutual TLS and plain text by their servers' policy.
      const servers = attached(db, attachmentOfPolicy(resource));
      const isClient = seeing((service) => service.namespace === namespace);
      return { ...servers, includes: (proxy) => servers.includes(proxy) || isClient(proxy) };
    }
    case 'Sidecar': {
      const reach = attached(db, { namespace, selector: resource.spec.workloadSelector?.labels });
      return {
        ...reach,
        includes: (proxy) => proxy.role === 'sidecar' && reach.includes(proxy),
        rivalOn: ({ sidecar }) => sidecar && idOf(sidecar),
      };
    }
    case 'Gateway':
      return {
        includes: ({ role, labels }) => role === 'gateway' && selects(resource.spec.selector, labels),
        whyNone: `it selects no proxy: no gateway has the labels ${formatLabels(resource.spec.selector) || 'that it needs'}`,
      };
    case 'Ingress':
      return ofIngress(db, resource);
    case 'RouteRule':
    case 'DestinationPolicy':
    case 'EgressRule':
      return {
        includes: () => true,
        whyNone: 'the mesh has no proxies',
        whyIdle: idleParts(db).find(({ object }) => object === idOf(resource))?.why,
      };
    case 'VirtualService':
      return ofRoutes(db, resource);
    case 'DestinationRule':
      return ofRule(db, resource);
    case 'Service':
    case 'ServiceEntry':
    case 'WorkloadEntry':
      return {
        includes: seeing((service) => service.namespace === namespace),
        whyNone: `it reaches no proxy: none sees a service of ${namespace}`,
      };
    default:
      return { includes: () => true, whyNone: 'the mesh has no proxies' };
  }
}
