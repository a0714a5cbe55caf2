import type { Database } from '../base/database.ts';
import { ROOT_CONFIG_MAP, ROOT_KEY } from '../lower/injection/layout.ts';
import { objects } from '../mesh/objects.ts';
import { hasStatus, type KubeApi } from '../sources/kubernetes/api.ts';
import { Reflector } from '../sources/kubernetes/reflector.ts';
import { type Report, rest, warnOf } from './retry.ts';
import { throttled } from './throttle.ts';

export interface RootBundles {
  readonly api: KubeApi;
  readonly db: Database;
  /** In PEM. A watcher of the database that calls this hears when it changes. */
  readonly roots: () => string;
  readonly report: Report;
}

const GATHER_MS = 50;
const BETWEEN_WRITES_MS = 10;
const RETRY_MS = 2000;

/** Keeps in every namespace the ConfigMap from which a pod's agent learns whom to trust, until `term` ends. */
export function publishRoots({ api, db, roots, report }: RootBundles, term: AbortSignal): void {
  const stored = new Map<string | undefined, string | undefined>();

  const write = async (namespace: string, bundle: string): Promise<void> => {
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const metadata = { name: ROOT_CONFIG_MAP, labels: { 'istio.io/config': 'true' } };
    const configMap = { metadata, data: { [ROOT_KEY]: bundle } };
    if (stored.has(namespace)) await api.call('PUT', `${path}/${ROOT_CONFIG_MAP}`, configMap, { signal: term });
    else await api.call('POST', path, configMap, { signal: term });
    stored.set(namespace, bundle);
  };
  const pass = throttled(GATHER_MS, async () => {
    if (!reflector.isCurrent) return;
    const bundle = roots();
    for (const { metadata } of objects('Namespace').all(db)) {
      if (term.aborted) return;
      if (metadata.deletionTimestamp || stored.get(metadata.name) === bundle) continue;
      await write(metadata.name, bundle).catch((error) => {
        if (term.aborted) return;
        if (!hasStatus(error, 404, 409)) warnOf(error, report);
        setTimeout(pass.request, RETRY_MS).unref();
      });
      await rest(BETWEEN_WRITES_MS, term);
    }
  });

  const collection = { path: '/api/v1/configmaps', query: { fieldSelector: `metadata.name=${ROOT_CONFIG_MAP}` } };
  const reflector: Reflector<readonly [string | undefined, string | undefined]> = new Reflector(api, collection, {
    read: ({ metadata, data }) => [metadata.namespace, (data as Record<string, string> | undefined)?.[ROOT_KEY]],
    put: ([namespace, bundle]) => {
      stored.set(namespace, bundle);
      pass.request();
    },
    remove: (namespace) => {
      stored.delete(namespace);
      pass.request();
    },
    current: pass.request,
    failed: (error) => report({ ...error.diagnostic, severity: 'warning' }),
  });
  const stopWatching = db.watch(() => [objects('Namespace').all(db), roots()], pass.request);
  term.addEventListener('abort', () => {
    stopWatching();
    reflector.stop();
    void pass.stop();
  });
}
