import { GlassmeshError } from '../base/error.ts';
import { nearest } from '../resources/nearest.ts';
import type { ProxyIdentity } from '../view/identity.ts';

const WORKLOAD_KINDS = /^(deploy(ment)?s?|sts|statefulsets?|ds|daemonsets?)(\.apps)?$/i;
const POD_KIND = /^(po|pods?)$/i;
const MAX_LISTED = 10;

function listed(proxies: readonly ProxyIdentity[]): string {
  const ids = proxies.slice(0, MAX_LISTED).map(({ id }) => id);
  return ids.join(', ') + (proxies.length > MAX_LISTED ? ` and ${proxies.length - MAX_LISTED} more` : '');
}

/** Controllers name a pod after its workload, and label it with what they added. */
function workloadOf({ name, labels, metadata }: ProxyIdentity): string {
  const hashAt = labels['pod-template-hash'] ? name.lastIndexOf(`-${labels['pod-template-hash']}-`) : -1;
  if (hashAt > 0) return name.slice(0, hashAt);
  return labels['controller-revision-hash'] ? name.replace(/-[^-]+$/, '') : (metadata.WORKLOAD_NAME ?? name);
}

/** The proxies that a name could mean, by the first way of reading it that fits any. */
function candidates(proxies: readonly ProxyIdentity[], text: string, namespace: string | undefined): ProxyIdentity[] {
  const slash = text.indexOf('/');
  const [kind, name] = slash < 0 ? ['pod', text] : [text.slice(0, slash), text.slice(slash + 1)];
  const near = proxies.filter((proxy) => !namespace || proxy.namespace === namespace);
  const preferDefault = (found: ProxyIdentity[]): ProxyIdentity[] => {
    const inDefault = found.filter((proxy) => proxy.namespace === 'default');
    return inDefault.length ? inDefault : found;
  };
  if (WORKLOAD_KINDS.test(kind)) {
    const qualified = proxies.filter((proxy) => `${workloadOf(proxy)}.${proxy.namespace}` === name);
    const replicas = qualified.length ? qualified : preferDefault(near.filter((proxy) => workloadOf(proxy) === name));
    // Any replica stands for its workload.
    return replicas.filter((proxy, at) => replicas.findIndex((other) => other.namespace === proxy.namespace) === at);
  }
  if (!POD_KIND.test(kind)) return [];
  const readings = [
    proxies.filter((proxy) => proxy.id === name),
    preferDefault(near.filter((proxy) => proxy.name === name)),
    near.filter((proxy) => proxy.id.startsWith(name)),
    proxies.filter(
      (proxy) => name.endsWith(`.${proxy.namespace}`) && proxy.name.startsWith(name.slice(0, name.lastIndexOf('.'))),
    ),
  ];
  return readings.find((found) => found.length) ?? [];
}

/** Those whose id, pod or workload is a slip away from the name, in any namespace. */
function similar(proxies: readonly ProxyIdentity[], text: string): ProxyIdentity[] {
  const namesOf = (proxy: ProxyIdentity): string[] => [proxy.id, proxy.name, workloadOf(proxy)];
  const meant = nearest(text.slice(text.indexOf('/') + 1), proxies.flatMap(namesOf));
  return meant === undefined ? [] : proxies.filter((proxy) => namesOf(proxy).includes(meant));
}

function helpFor(proxies: readonly ProxyIdentity[], name: string): string {
  if (!proxies.length) return 'the mesh has no proxies: it needs a Pod or a workload';
  const meant = similar(proxies, name);
  return meant.length ? `did you mean ${listed(meant)}?` : `the proxies are ${listed(proxies)}`;
}

/** The proxy that people mean by `POD.NAMESPACE`, `POD`, `deploy/NAME` or a unique prefix. */
export function findProxy(proxies: readonly ProxyIdentity[], name: string, namespace?: string): ProxyIdentity {
  const found = candidates(proxies, name, namespace);
  const [first] = found;
  if (first && found.length === 1) return first;
  if (first) {
    throw new GlassmeshError('ambiguous-proxy', `"${name}" could be any of ${listed(found)}`, {
      help: 'name one as POD.NAMESPACE',
    });
  }
  throw new GlassmeshError('unknown-proxy', `there is no proxy "${name}"${namespace ? ` in ${namespace}` : ''}`, {
    help: helpFor(proxies, name),
  });
}
