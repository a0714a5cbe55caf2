// Where a mesh is kept while `serve` follows it: in files, or on a real API server with TLS and tokens.
import { mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { startCluster } from '../../shared/tools/lib/cluster.mjs';
import { freePort } from '../../shared/tools/lib/process.mjs';
import { DISCOVERY_NAME, TOKEN_AUDIENCE } from '../src/lower/injection/layout.ts';
import { scratch } from './meshes.mjs';

const OBJECTS_PER_FILE = 8;

const keyOf = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;

export async function inBatches(items, size, work) {
  for (let at = 0; at < items.length; at += size) await Promise.all(items.slice(at, at + size).map(work));
}

/** Objects that the benchmark edits are in small files, as a team's are. The rest share one. */
export async function inFiles({ namespaces, objects }) {
  const folder = mkdtempSync(join(scratch, 'files-'));
  const port = await freePort();
  const files = new Map();
  const homes = new Map();
  const save = (name) => {
    const draft = join(scratch, 'draft');
    writeFileSync(draft, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: files.get(name) }));
    renameSync(draft, join(folder, name));
  };
  const add = (name, object) => {
    const items = files.get(name) ?? [];
    homes.set(keyOf(object), [name, items.push(object) - 1]);
    files.set(name, items);
  };
  const counts = {};
  for (const object of [...namespaces, ...objects]) {
    const { kind } = object;
    counts[kind] = (counts[kind] ?? 0) + 1;
    const isEdited = ['VirtualService', 'EndpointSlice', 'EnvoyFilter'].includes(kind) && counts[kind] <= 1000;
    add(isEdited ? `${kind}-${Math.ceil(counts[kind] / OBJECTS_PER_FILE)}.json` : `${kind}.json`, object);
  }
  for (const name of files.keys()) save(name);
  return {
    args: ['-f', folder, '--plaintext-xds', `127.0.0.1:${port}`],
    access: async () => ({ url: `http://127.0.0.1:${port}` }),
    change({ create, target, body, mark }) {
      if (create) add(`${mark}.json`, create);
      const [name, at] = homes.get(keyOf(create ?? target));
      const old = files.get(name)[at];
      files.get(name)[at] = { ...old, ...body, spec: old.spec && { ...old.spec, ...body?.spec } };
      save(name);
    },
  };
}

export async function onCluster({ namespaces, objects }) {
  const cluster = await startCluster({ endpointController: false });
  const port = await freePort();
  const accountOf = ({ metadata, spec }) => ({ namespace: metadata.namespace, name: spec.serviceAccountName });
  const pods = objects.filter(({ kind }) => kind === 'Pod');
  const accounts = pods.map((pod) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: accountOf(pod) }));
  await inBatches(namespaces, 16, cluster.create);
  await inBatches([...new Map(accounts.map((each) => [keyOf(each), each])).values(), ...objects], 16, cluster.create);
  const tokens = new Map();
  await inBatches(pods, 16, async (pod) => {
    const { namespace, name } = accountOf(pod);
    const spec = {
      audiences: [TOKEN_AUDIENCE],
      boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name: pod.metadata.name },
    };
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    tokens.set(pod, (await cluster.call('POST', path, { spec })).status.token);
  });
  let tls;
  return {
    args: ['--kubeconfig', cluster.kubeconfig, '--xds', `127.0.0.1:${port}`],
    async access(pod) {
      const rootsNow = () => cluster.call('GET', '/api/v1/namespaces/istio-system/secrets/glassmesh-ca');
      tls ??= {
        servername: DISCOVERY_NAME,
        // Envoy's first choice. Node's depends on the machine, and can cost three times as much.
        secureContext: createSecureContext({
          ca: atob((await rootsNow()).data['control-cert.pem']),
          ecdhCurve: 'X25519',
        }),
      };
      return { url: `https://127.0.0.1:${port}`, tls, token: tokens.get(pod) };
    },
    async change({ create, target, body }) {
      if (create) return cluster.create(create);
      return cluster.call('PATCH', `${(await cluster.collection(target)).path}/${target.metadata.name}`, body);
    },
  };
}
