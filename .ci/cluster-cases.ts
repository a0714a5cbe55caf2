// Applies each case to a real API server, and fails unless each of its Pods is served what its files render.
//   tsx .ci/cluster-cases.ts FOLDER...      A folder is a case or holds cases.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Compiler } from '../src/compile/compiler.ts';
import { encode } from '../src/envoy/encode.ts';
import { fromBinary } from '../src/envoy/from-binary.ts';
import { objectId } from '../src/resources/kinds.ts';
import { startClusterPlane } from '../src/server/cluster-plane.ts';
import { ANY_LOCAL_PORT } from '../src/server/listen.ts';
import { readFiles } from '../src/sources/files.ts';
import { nodeOf } from '../src/xds/node.ts';
import { nameOf, TYPES_BY_URL } from '../src/xds/resource-types.ts';
import { clusterIn } from '../test/cluster/support/cluster-access.ts';
import { startKubernetes } from '../test/cluster/support/control-plane.ts';
import { etcd } from '../test/cluster/support/etcd.ts';
import { until } from '../test/cluster/support/programs.ts';
import { inOwnNetwork } from '../test/support/own-network.ts';
import { XdsClient } from '../test/support/xds-client.ts';

if (!process.env.OWN_NETWORK) {
  const [command, ...args] = inOwnNetwork([process.execPath, ...process.execArgv, ...process.argv.slice(1)]);
  process.exit(spawnSync(command, args, { stdio: 'inherit' }).status ?? 1);
}

const EPOCH = '2026-01-01T00:00:00Z';
const TAKE_OVER = ['nginx', 'alb'] as const;
const ORDER = ['clusters', 'endpoints', 'listeners', 'routes', 'extensionConfigs'] as const;
const idOf = ({ kind, metadata }) => objectId(kind, metadata.namespace, metadata.name);

const kubernetes = await startKubernetes();
const cluster = clusterIn(kubernetes.folder);

/** As kubectl reads them. */
async function objectsIn(paths: string[]) {
  const text = await cluster.kubectl([
    'label',
    '--local',
    '-o',
    'json',
    ...paths.flatMap((path) => ['-f', path]),
    'absent-',
  ]);
  return JSON.parse(`[${text.replace(/^}\n{/gm, '},{')}]`).flatMap((object) => object.items ?? [object]);
}

/** Returns the ids of those that the API server refused. */
async function apply(objects, clusterIPs: Map<string, string[]>) {
  const refused = new Set<string>();
  for (const object of objects) {
    if ((await cluster.collectionOf(object).catch(() => '/namespaces/')).includes('/namespaces/'))
      object.metadata.namespace ??= 'default';
    if (object.kind === 'Pod') object.spec.nodeName ??= 'node';
    if (object.kind === 'Service' && object.spec) object.spec.clusterIP ??= clusterIPs.get(idOf(object))?.[0];
  }
  const namespaces = new Set(['istio-system', ...objects.flatMap(({ metadata }) => metadata.namespace ?? [])]);
  const nodes = new Set(objects.flatMap(({ kind, spec }) => (kind === 'Pod' ? spec.nodeName : [])));
  const named = (kind: string, names: Set<string>) =>
    [...names].map((name) => ({ apiVersion: 'v1', kind, metadata: { name } }));
  const implied = [...named('Namespace', namespaces), ...named('Node', nodes)];
  const rank = ({ kind }) => ({ Namespace: 0, Node: 0, Pod: 1 })[kind] ?? 2;
  for (const object of [...objects, ...implied].sort((a, b) => rank(a) - rank(b))) {
    await (object.kind === 'Pod' ? cluster.createPod(object) : cluster.create(object)).catch(
      () => rank(object) === 0 || refused.add(idOf(object)),
    );
  }
  // The API server stamps the time of day, and in files all objects are equally old.
  const times = new Map(objects.map((object) => [idOf(object), object.metadata.creationTimestamp ?? EPOCH]));
  for (const [key, value] of await etcd.read()) {
    const stored = value.startsWith('{') && JSON.parse(value);
    const creationTimestamp = stored?.metadata && times.get(idOf(stored));
    if (creationTimestamp) await etcd.write(key, { ...stored, metadata: { ...stored.metadata, creationTimestamp } });
  }
  return refused;
}

const byName = (resources) => Object.fromEntries(resources.map((resource) => [nameOf(resource), resource]));

/** The order of endpoints is the controller's to choose. */
function comparable(kind: string, resources: object) {
  if (kind !== 'endpoints') return resources;
  const sorted = (key: string, value) =>
    key === 'lbEndpoints' ? value.map((each) => JSON.stringify(each)).sort() : value;
  return JSON.parse(JSON.stringify(resources, sorted));
}

function firstDifference(want, got): string {
  const areBranches = [want, got].every((each) => typeof each === 'object');
  const key = areBranches && Object.keys({ ...want, ...got }).find((each) => !isDeepStrictEqual(want[each], got[each]));
  if (key) return `.${key}${firstDifference(want[key], got[key])}`;
  return `: files ${JSON.stringify(want)?.slice(0, 200)}, cluster ${JSON.stringify(got)?.slice(0, 200)}`;
}

/** The resources that differ between what a proxy is sent and what it should be. */
async function differences(port: number, identity, config) {
  const client = new XdsClient(port, 'delta', { node: nodeOf(identity) });
  const found: string[] = [];
  try {
    for (const kind of ORDER) {
      const { message } = [...TYPES_BY_URL.values()].find((type) => type.kind === kind);
      const wanted = byName(config[kind].flat().map((each) => fromBinary(message, Buffer.from(encode(message, each)))));
      const isWildcard = kind === 'clusters' || kind === 'listeners';
      if (!isWildcard && !Object.keys(wanted).length) continue;
      const { resources } = await client.subscribe(kind, { names: isWildcard ? undefined : Object.keys(wanted) });
      const [want, got] = [comparable(kind, wanted), comparable(kind, resources)];
      const names = Object.keys({ ...want, ...got }).filter((name) => !isDeepStrictEqual(want[name], got[name]));
      found.push(...names.map((name) => `${identity.id} ${kind} ${name}${firstDifference(want[name], got[name])}`));
    }
  } finally {
    client.close();
  }
  return found;
}

async function check(folder: string) {
  const paths = readdirSync(folder)
    .filter((name) => name.endsWith('.yaml'))
    .sort()
    .map((name) => join(folder, name));
  const { changes } = await readFiles({ paths, target: 'glassmesh', implyProxies: false });
  const clusterIPs = new Map(changes.map(({ id, resource }) => [id, resource?.spec?.clusterIPs]));
  const refused = await apply(await objectsIn(paths), clusterIPs);
  // What a file gets wrong is withheld. What a cluster refuses is simply not there.
  const files = new Compiler({ target: 'glassmesh' });
  files.apply(changes.filter(({ id }) => !refused.has(id)));
  const proxies = files.proxies().map((identity) => ({ ...identity, extensions: undefined }));

  const running = await startClusterPlane({
    api: cluster.api,
    plaintextXds: ANY_LOCAL_PORT,
    takeOver: TAKE_OVER,
    onEvent: () => {},
  });
  try {
    for (const identity of proxies) {
      let found: string[] = [];
      // Endpoints come a moment after their Service.
      const isServed = async () => {
        found = await differences(running.plane.plaintextXds.port, identity, files.compile(identity).config);
        return !found.length;
      };
      await until('the config', isServed, 30).catch(({ cause }) =>
        Promise.reject(cause ?? new Error(found.slice(0, 3).join('\n  '))),
      );
    }
  } finally {
    await running.close();
  }
  return proxies.length;
}

try {
  await cluster.kubectl(['create', '-f', 'chart/files/crds.yaml']);
  await cluster.untilCrdsAreServed();
  await cluster.kubectl(['annotate', 'service', 'kubernetes', 'networking.istio.io/exportTo=~']);
  const original = await etcd.read();
  const cases = process.argv
    .slice(2)
    .flatMap((root) =>
      readdirSync(root, { recursive: true }).flatMap((path) =>
        path.endsWith('istiod.json.gz') ? dirname(join(root, path)) : [],
      ),
    );
  let [passed, proxies] = [0, 0];
  for (const folder of cases.sort()) {
    try {
      proxies += await check(folder);
      passed++;
    } catch (error) {
      console.log(`${folder}: ${error.message}`);
    }
    await until('an empty cluster', async () => {
      const keys = [...(await etcd.read()).keys()].filter(
        (key) => !original.has(key) && !key.startsWith('serviceaccounts/'),
      );
      // Services go first, or the controller would make their slices again.
      for (const key of keys.sort((a, b) => b.startsWith('services/') - a.startsWith('services/')))
        await etcd.remove(key);
      return !keys.length;
    });
  }
  console.log(
    `${passed} of ${cases.length} cases, with ${proxies} proxies, are served from a cluster as their files render`,
  );
  process.exitCode = Number(passed < cases.length || !proxies);
} finally {
  await kubernetes.stop();
}
