import { groupBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import type { TrafficPolicy } from '../mesh/destination-rules.ts';
import { isIpv6 } from '../mesh/ip.ts';
import { parseProtocol } from '../mesh/protocol.ts';
import type { Service, ServicePort, ServiceTarget } from '../mesh/service.ts';
import { meshSettings } from '../mesh/settings.ts';
import type { Istio } from '../resources/istio.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { loopbackAddresses } from './client.ts';
import { type DestinationRule, serverRuleFor } from './destination.ts';
import { interceptionMode, type ResolvedProxy } from './proxy.ts';
import { serviceInScope } from './scope.ts';
import { trafficPolicyFor } from './traffic-policy.ts';

type Ingress = Istio<'istio.networking.v1alpha3.IstioIngressListener'>;

interface Backend {
  readonly service: Pick<Service, 'host' | 'name' | 'namespace' | 'registry' | 'meshExternal' | 'passthroughPorts'>;
  readonly port: ServicePort;
}

/** One port of a workload, and how its sidecar reaches the application there. */
export interface InboundUpstream {
  readonly port: number;
  /** Without one, the sidecar dials the address that the caller dialled. Port 0 is a Unix socket. */
  readonly endpoint?: { readonly address: string; readonly port: number };
  /** The first one sets the protocol and the policy. */
  readonly backends: readonly [Backend, ...Backend[]];
  readonly policy: Pick<TrafficPolicy, 'connectionPool' | 'retryBudget'>;
  /** The rule that has a traffic policy for it. */
  readonly rule?: Pick<DestinationRule, 'name' | 'namespace'>;
}

type Draft = Omit<InboundUpstream, 'policy' | 'rule'>;

function forTargets(db: Database, proxy: ResolvedProxy, targets: [ServiceTarget, ...ServiceTarget[]]): Draft {
  const [first] = targets;
  const policy = meshSettings(db).inboundTrafficPolicy;
  const endpoint = { address: loopbackAddresses(proxy.family)[0], port: first.targetPort };
  return {
    ...from(field(first, 'targetPort'), { port: first.targetPort }),
    ...from(field(policy, 'mode'), { endpoint: policy?.mode === 'LOCALHOST' ? endpoint : undefined }),
    backends: targets,
  };
}

/** In `defaultEndpoint`, a wildcard means the pod's own address, and loopback means the one that the pod has. */
function resolveEndpoint({ ips, family }: ResolvedProxy, text: string): InboundUpstream['endpoint'] {
  if (text.startsWith('unix://')) return { address: text, port: 0 };
  const colon = text.lastIndexOf(':');
  const address = {
    '0.0.0.0': ips.find((ip) => !isIpv6(ip)) ?? '127.0.0.1',
    '[::]': ips.find(isIpv6) ?? '::1',
    '127.0.0.1': family === 'ipv6' ? '::1' : '127.0.0.1',
    '[::1]': family === 'ipv4' ? '127.0.0.1' : '::1',
  }[text.slice(0, colon)];
  return address ? { address, port: Number(text.slice(colon + 1)) } : undefined;
}

function forIngress(proxy: ResolvedProxy, { metadata: { name } }: ResourceOf<'Sidecar'>, ingress: Ingress): Draft {
  const { namespace, targets } = proxy;
  const port = from(ingress.port, {
    name: ingress.port?.name ?? '',
    port: ingress.port?.number ?? 0,
    protocol: parseProtocol(ingress.port?.protocol),
  });
  const standIn = { host: `${name}.${namespace}`, name, namespace, registry: 'entry', meshExternal: true } as const;
  return {
    ...from(field(ingress.port, 'number'), { port: port.port }),
    ...from(field(ingress, 'defaultEndpoint'), { endpoint: resolveEndpoint(proxy, ingress.defaultEndpoint ?? '') }),
    backends: [{ service: targets.find(({ targetPort }) => targetPort === port.port)?.service ?? standIn, port }],
  };
}

function withPolicy(db: Database, { scope, namespace, sidecar }: ResolvedProxy, draft: Draft): InboundUpstream {
  const [{ service, port }] = draft.backends;
  // A sidecar finds its own service's rule as any client would, so only if that service is in its scope.
  const known = serviceInScope(db, scope, service.host);
  const rule = known && serverRuleFor(db, namespace, known);
  const { connectionPool, retryBudget } = trafficPolicyFor(rule, port.port);
  const ingress = sidecar?.spec.ingress?.find((each) => each.port?.number === draft.port && each.connectionPool);
  return {
    ...draft,
    policy: {
      connectionPool: ingress?.connectionPool ?? sidecar?.spec.inboundConnectionPool ?? connectionPool,
      retryBudget,
    },
    rule: rule?.trafficPolicy && from(field(rule, 'name'), { name: rule.name, namespace: rule.namespace }),
  };
}

/** The ports that a Sidecar lists, or else those that services send to. */
export function inboundUpstreamsOf(db: Database, proxy: ResolvedProxy): InboundUpstream[] {
  const { sidecar } = proxy;
  const targets = interceptionMode(proxy) === 'NONE' ? [] : proxy.targets;
  const drafts =
    sidecar?.spec.ingress?.map((ingress) => forIngress(proxy, sidecar, ingress)) ??
    [...groupBy(targets, ({ targetPort }) => targetPort).values()].map((group) => forTargets(db, proxy, group));
  return drafts.map((draft) => withPolicy(db, proxy, draft));
}
