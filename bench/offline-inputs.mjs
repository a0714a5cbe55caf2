// Inputs of any size for the commands that take something other than a mesh. Each function returns a file.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './meshes.mjs';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function written(name, documents) {
  const file = join(scratch, name);
  writeFileSync(file, documents.map((document) => `---\n${JSON.stringify(document, null, 1)}\n`).join(''));
  return file;
}

function workload(at) {
  const metadata = { name: `app-${at}`, namespace: `team-${at % 30}` };
  const labels = { app: metadata.name, version: 'v1' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'example.com/app:1' }] } };
  const ports = [{ name: 'http', port: 80, targetPort: 8080 }];
  return [
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: { app: metadata.name }, ports } },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: labels }, template } },
  ];
}

export const deployments = (count) => written(`deployments-${count}.yaml`, times(count, workload).flat());

/** A RouteRule for each workload. */
export function earlyRouting(count) {
  const routed = (at) => {
    const objects = workload(at);
    const { metadata } = objects[0];
    const spec = { destination: { name: metadata.name }, route: [{ labels: { version: 'v1' } }] };
    return [...objects, { apiVersion: 'config.istio.io/v1alpha2', kind: 'RouteRule', metadata, spec }];
  };
  return written(`early-${count}.yaml`, times(count, routed).flat());
}

/** A file of Mixer 0.1, with an adapter for each rule. */
export function firstRules(count) {
  const adapter = (at) => ({ name: `list-${at}`, impl: 'genericListChecker', params: { listEntries: [`v${at}`] } });
  const rule = (at) => ({
    selector: `source.labels["app"] == "app-${at}"`,
    aspects: [{ kind: 'lists', adapter: `list-${at}`, params: { checkExpression: 'source.labels["version"]' } }],
  });
  return written(`rules-${count}.yaml`, [{ adapters: times(count, adapter) }, { rules: times(count, rule) }]);
}

let testFiles = 0;

export const testFile = (test) => written(`${++testFiles}.test.yaml`, [{ tests: [{ name: 'a', ...test }] }]);
