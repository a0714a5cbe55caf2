import { uniqueBy } from '../base/collections.ts';
import { GlassmeshError } from '../base/error.ts';
import { someOf } from '../base/words.ts';
import { nearest } from '../resources/nearest.ts';
import type { ProxyIdentity } from '../view/identity.ts';

/** What a pod is known by, be it in the mesh or not. */
export type NamedPod = Pick<ProxyIdentity, 'id' | 'name' | 'namespace' | 'labels' | 'metadata'>;

const WORKLOAD_KINDS = /^(deploy(ment)?s?|sts|statefulsets?|ds|daemonsets?)(\.apps)?$/i;
const POD_KIND = /^(po|pods?)$/i;
const MAX_LISTED = 10;

function listed(proxies: readonly NamedPod[]): string {
  const ids = proxies.slice(0, MAX_LISTED).map(({ id }) => id);
  return someOf(ids, MAX_LISTED, proxies.length);
}

/** Controllers name a pod after its workload, and label it with what they added. */
function workloadOf({ name, labels, metadata }: NamedPod): string {
  const hashAt = labels['pod-template-hash'] ? name.lastIndexOf(`-${labels['pod-template-hash']}-`) : -1;
  if (hashAt > 0) return name.slice(0, hashAt);
  return labels['controller-revision-hash'] ? name.replace(/-[^-]+$/, '') : (metadata.WORKLOAD_NAME ?? name);
}

/** The proxies that a name could mean, by the first way of reading it that fits any. */
function candidates<Pod extends NamedPod>(proxies: readonly Pod[], text: string, namespace: string | undefined): Pod[] {
  const slash = text.indexOf('/');
  const [kind, name] = slash < 0 ? ['pod', text] : [text.slice(0, slash), text.slice(slash + 1)];
  const near = proxies.filter((proxy) => !namespace || proxy.namespace === namespace);
  const preferDefault = (found: Pod[]): Pod[] => {
    const inDefault = found.filter((proxy) => proxy.namespace === 'default');
    return inDefault.length ? inDefault : found;
  };
  if (WORKLOAD_KINDS.test(kind)) {
    const qualified = proxies.filter((proxy) => `${workloadOf(proxy)}.${proxy.namespace}` === name);
    return qualified.length ? qualified : preferDefault(near.filter((proxy) => workloadOf(proxy) === name));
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
function similar(proxies: readonly NamedPod[], text: string): NamedPod[] {
  const namesOf = (proxy: NamedPod): string[] => [proxy.id, proxy.name, workloadOf(proxy)];
  const meant = nearest(text.slice(text.indexOf('/') + 1), proxies.flatMap(namesOf));
  return meant === undefined ? [] : proxies.filter((proxy) => namesOf(proxy).includes(meant));
}

function helpFor(proxies: readonly NamedPod[], name: string): string {
  if (!proxies.length) return 'the mesh has no proxies: it needs a Pod or a workload';
  const meant = similar(proxies, name);
  return meant.length ? `did you mean ${listed(meant)}?` : `the proxies are ${listed(proxies)}`;
}

/** All that a name fits: each replica of a workload, or each pod with a prefix. Throws if that is none. */
export function findProxies<Pod extends NamedPod>(proxies: readonly Pod[], name: string, namespace?: string): Pod[] {
  const found = candidates(proxies, name, namespace);
  if (found.length) return found;
  throw new GlassmeshError('unknown-proxy', `there is no proxy "${name}"${namespace ? ` in ${namespace}` : ''}`, {
    help: helpFor(proxies, name),
  });
}

/** The proxy that people mean by `POD.NAMESPACE`, `POD`, `deploy/NAME` or a unique prefix. */
export function findProxy(proxies: readonly ProxyIdentity[], name: string, namespace?: string): ProxyIdentity {
  const all = findProxies(proxies, name, namespace);
  // Any replica stands for its workload.
  const found = WORKLOAD_KINDS.test(/^(.*?)\//.exec(name)?.[1] ?? '') ? uniqueBy(all, (proxy) => proxy.namespace) : all;
  if (found.length === 1) return found[0] as ProxyIdentity;
  throw new GlassmeshError('ambiguous-proxy', `"${name}" could be any of ${listed(found)}`, {
    help: 'name one as POD.NAMESPACE',
  });
}
