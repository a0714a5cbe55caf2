// How long `profile` takes for a light and a heavy Lua filter on one workload, and how steady it is.   node bench/profile.mjs [RUNS]
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { CLI, report, timeCommand } from './measure.mjs';
import { generated } from './meshes.mjs';

const WORKLOADS = fileURLToPath(new URL('../example/workloads.yaml', import.meta.url));
const SCRIPTS = {
  light: 'handle:headers():add("x-light", "1")',
  heavy: 'local keys = {} for i = 1, 1000 do keys[i] = "key" .. math.random() end',
};

const items = Object.entries(SCRIPTS).map(([name, script]) => {
  const typed_config = {
    '@type': 'type.googleapis.com/envoy.extensions.filters.http.lua.v3.Lua',
    default_source_code: { inline_string: `function envoy_on_request(handle) ${script} end` },
  };
  const patch = { operation: 'INSERT_FIRST', value: { name, typed_config } };
  const configPatches = [{ applyTo: 'HTTP_FILTER', match: { context: 'SIDECAR_INBOUND' }, patch }];
  const spec = { workloadSelector: { labels: { app: 'stock' } }, configPatches };
  return { apiVersion: 'networking.istio.io/v1alpha3', kind: 'EnvoyFilter', metadata: { name }, spec };
});

report('profile, two filters on one workload', 'time', 'light', 'heavy', 'noise');
for (let run = 1; run <= Number(process.argv[2] ?? 5); run++) {
  const began = performance.now();
  const output = execFileSync(process.execPath, [CLI, 'profile', '-f', WORKLOADS, '-f', '-', '-o', 'json'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    stdio: 'pipe',
  });
  const { filters, noisePercent } = JSON.parse(output);
  const added = Object.keys(SCRIPTS).map(
    (name) => `${filters.find(({ object }) => object.endsWith(name)).cpuPercent}%`,
  );
  report(`run ${run}`, performance.now() - began, ...added, `${noisePercent}%`);
}
report(
  'one filter among 2,000 proxies, for 1 s',
  await timeCommand('profile', '-f', generated('scoped'), '--duration', '1'),
);
