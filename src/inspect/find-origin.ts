import { uniqueBy } from '../base/collections.ts';
import { GlassmeshError } from '../base/error.ts';
import { listValues } from '../patch/miss.ts';
import { nearest } from '../resources/nearest.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { findProxy } from './find-proxy.ts';

/** The gateway that `--from ingress` means: the standard one, or else the only one that is not for egress. */
function findIngress(proxies: readonly ProxyIdentity[]): ProxyIdentity {
  const gateways = proxies.filter(
    ({ role, labels, name }) => role === 'gateway' && !/egress|eastwest/.test(labels.istio ?? name),
  );
  const standard = gateways.filter(({ labels }) => labels.istio === 'ingressgateway');
  const workloads = uniqueBy(
    standard.length ? standard : gateways,
    ({ namespace, labels }) => `${namespace} ${labels.istio} ${labels.app}`,
  );
  const [first, second] = workloads;
  if (first && !second) return first;
  if (!first)
    throw new GlassmeshError('unknown-proxy', 'there is no ingress gateway', {
      help: 'add a Gateway, or trace from a pod with --from POD.NAMESPACE',
    });
  throw new GlassmeshError(
    'ambiguous-proxy',
    `"ingress" could be any of ${listValues(workloads.map(({ id }) => id))}`,
    { help: 'name one with --from POD.NAMESPACE' },
  );
}

/** The proxy that `--from` means. It may be left out where there is only one. */
export function findOrigin(
  proxies: readonly ProxyIdentity[],
  from: string | undefined,
  namespace?: string,
): ProxyIdentity {
  if (from === 'ingress') return findIngress(proxies);
  if (from?.startsWith('in') && nearest(from, ['ingress']) && !proxies.some(({ id }) => id.startsWith(from)))
    throw new GlassmeshError('unknown-proxy', `there is no proxy "${from}"`, { help: 'did you mean ingress?' });
  if (from !== undefined || proxies.length <= 1) return findProxy(proxies, from ?? '', namespace);
  throw new GlassmeshError('no-origin', 'a trace needs to know who makes the request', {
    help: 'add --from POD.NAMESPACE, or --from ingress',
  });
}
