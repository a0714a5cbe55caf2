import { Database, type DatabaseMode } from '../../src/base/database.ts';
import { recordOrigins } from '../../src/base/origin.ts';
import type { TargetName } from '../../src/base/target.ts';
import { generateClusters } from '../../src/generate/clusters.ts';
import { generateEndpoints, requestsFor } from '../../src/generate/endpoints.ts';
import { objects, setTarget } from '../../src/mesh/objects.ts';
import { storeObject } from '../../src/mesh/store.ts';
import { readText } from '../../src/sources/texts.ts';
import { endpointViewOf } from '../../src/view/endpoints.ts';
import { identityOfPod } from '../../src/view/pod-identity.ts';
import { resolveProxy } from '../../src/view/proxy.ts';
import { viewOf } from '../../src/view/view.ts';
import { type Manifest, toYaml } from './manifests.ts';

interface PodOptions {
  namespace?: string;
  labels?: Record<string, string>;
  node?: string;
  ready?: boolean;
  /** Its `istio-proxy` container's role, or false for none. */
  proxy?: 'sidecar' | 'router' | false;
  /** Node metadata. */
  meta?: Record<string, string>;
}

/** A running Pod. `web-v2` is labelled `app: web, version: v2`. */
export function pod(name: string, ip: string, options: PodOptions = {}) {
  const { namespace, labels, node, ready = true, proxy = 'sidecar', meta = {} } = options;
  const [app, version] = name.split('-');
  const env = Object.entries(meta).map(([key, value]) => ({ name: `ISTIO_META_${key}`, value }));
  const containers = [
    { name: 'app', image: 'app', ports: [{ name: 'web', containerPort: 8080 }] },
    ...(proxy ? [{ name: 'istio-proxy', image: 'proxyv2:1.29.6', args: ['proxy', proxy], env }] : []),
  ];
  const tlsMode = proxy ? 'istio' : undefined;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels: { app, version, 'security.istio.io/tlsMode': tlsMode, ...labels } },
    spec: { serviceAccountName: app, nodeName: node, containers },
    status: { phase: 'Running', podIP: ip, conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
  };
}

export const meshConfig = (settings: object) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'istio', namespace: 'istio-system' },
  data: { mesh: JSON.stringify(settings) },
});

/** A database of some manifests, read as files are, with the clusters and endpoints of its proxies before any patch. */
export class SmallMesh {
  readonly db: Database;
  readonly #target: TargetName;

  constructor(manifest: Manifest, { mode, target = 'glassmesh' }: { mode?: DatabaseMode; target?: TargetName } = {}) {
    this.db = new Database(mode);
    this.#target = target;
    this.db.update(() => setTarget(this.db, target));
    this.put(manifest);
  }

  /** Stores every object of a manifest. Those that it leaves out stay. */
  put(manifest: Manifest) {
    const { db } = this;
    const { changes } = readText(toYaml(manifest), { target: this.#target, implyProxies: false });
    db.update(() => {
      for (const change of changes) {
        if (change.type === 'refuse') throw new Error(`${change.id}: ${change.refusal.errors[0]?.message}`);
        if (change.type !== 'put') continue;
        const { id, kind, resource } = change;
        storeObject(db, kind, id, db.mode === 'recording' ? recordOrigins(resource, id) : resource);
      }
    });
  }

  /** `NAME.NAMESPACE`, or `NAME` in `default`. */
  proxy(id: string) {
    const [name, namespace = 'default'] = id.split('.');
    return resolveProxy(this.db, identityOfPod(objects('Pod').named(this.db, namespace, name)));
  }

  view(id: string) {
    return viewOf(this.db, this.proxy(id));
  }

  clusters(id: string) {
    return generateClusters(this.db, this.view(id).clusters).flatMap(({ resources }) => resources);
  }

  cluster(id: string, name: string) {
    return this.clusters(id).find((cluster) => cluster.name === name);
  }

  endpoints(id: string, name: string) {
    const { clusters, place } = this.view(id);
    return generateEndpoints(this.db, requestsFor(this.db, endpointViewOf(this.db, clusters.client, place), [name]))[0];
  }

  /** All its clusters and endpoints, by name. */
  config(id: string) {
    const clusters = this.clusters(id);
    const discovered = clusters.filter(({ type }) => type === 'EDS');
    return {
      clusters: Object.fromEntries(clusters.map((cluster) => [cluster.name, cluster])),
      endpoints: Object.fromEntries(discovered.map(({ name }) => [name, this.endpoints(id, name)])),
    };
  }
}
