import { hash } from 'node:crypto';
import type { KubeApi } from '../sources/kubernetes/api.ts';
import { isIstio, WATCHED_KINDS } from '../sources/kubernetes/watched-kinds.ts';
import { mayDo, type Permission, reviewToken, type User } from './token-review.ts';

/** What the holder of a token may see. */
export interface Viewer {
  readonly name: string;
  /** The proxies of one namespace, and the config that each is sent. */
  mayReadProxiesIn(namespace: string): Promise<boolean>;
  /** What names objects of any namespace. */
  mayReadMesh(): Promise<boolean>;
  /** What changes a running proxy. */
  mayOperate(): Promise<boolean>;
}

const listing = (group: string, resource: string): Permission => ({ verb: 'list', group, resource });

const PROXIES = [listing('', 'pods'), listing('networking.istio.io', 'envoyfilters')];
const MESH = [
  listing('', 'pods'),
  listing('', 'services'),
  listing('networking.k8s.io', 'ingresses'),
  ...WATCHED_KINDS.filter(isIstio).map(({ apiVersion, plural }) => listing(apiVersion.replace(/\/.*/, ''), plural)),
];
const OPERATING: Permission = { verb: 'update', group: '', resource: 'pods' };

/** How long a token that was revoked, or a right that was taken away, still works. */
const REMEMBER_MS = 30_000;
const MOST_REMEMBERED = 1000;

function viewerOf(api: KubeApi, user: User): Viewer {
  const answers = new Map<string, boolean>();
  const mayAll = async (key: string, permissions: readonly Permission[]): Promise<boolean> => {
    if (answers.has(key)) return answers.get(key) as boolean;
    let allowed = true;
    for (const permission of permissions) allowed &&= await mayDo(api, user, permission);
    answers.set(key, allowed);
    return allowed;
  };
  return {
    name: user.username,
    mayReadProxiesIn: (namespace) =>
      mayAll(
        `in ${namespace}`,
        PROXIES.map((each) => ({ ...each, namespace })),
      ),
    mayReadMesh: () => mayAll('mesh', MESH),
    mayOperate: () => mayAll('operate', [OPERATING]),
  };
}

/** Asks the API server who holds a token, and what they may do. */
export function viewers(api: KubeApi): (token: string) => Promise<Viewer | undefined> {
  const known = new Map<string, Viewer>();
  return async (token) => {
    const key = hash('sha256', token);
    if (known.has(key)) return known.get(key);
    const user = await reviewToken(api, token);
    const viewer = user && viewerOf(api, user);
    if (viewer && known.size < MOST_REMEMBERED) {
      known.set(key, viewer);
      setTimeout(() => known.delete(key), REMEMBER_MS).unref();
    }
    return viewer;
  };
}
