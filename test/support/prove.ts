// For the tests of `glassmesh test` and `glassmesh profile`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { dump } from 'js-yaml';
import { afterAll } from 'vitest';
import { insertHttpFilter, istio, type Manifest } from './manifests.ts';
import { CLI } from './mesh.ts';

const LUA = 'envoy.extensions.filters.http.lua.v3.Lua';

export const filterOn = (app: string, name: string, ...configPatches: object[]) =>
  istio('EnvoyFilter', name, { workloadSelector: { labels: { app } }, configPatches });

export const luaOn = (app: string, name: string, code: string, filterName = 'envoy.filters.http.lua') =>
  filterOn(
    app,
    name,
    insertHttpFilter('SIDECAR_INBOUND', filterName, LUA, { default_source_code: { inline_string: code } }),
  );

export const LIGHT = 'function envoy_on_request(h) h:headers():add("x-light", "1") end';
export const HEAVY = 'function envoy_on_request(h) local t = {} for i = 1, 3000 do t[i] = i .. math.random() end end';

/** A folder that lasts as long as the test file, and the CLI run in it. */
export function project() {
  const folder = mkdtempSync(join(tmpdir(), 'prove-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const save = (name: string, content: string) => writeFileSync(join(folder, name), content);
  const run = async (...args: string[]) => {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: folder,
      timeout: 280_000,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { status, stdout, stderr };
  };
  return {
    folder,
    save,
    run,
    read: (name: string) => readFileSync(join(folder, name), 'utf8'),
    saveYaml: (name: string, ...documents: Manifest[]) =>
      save(
        name,
        documents
          .flat(9)
          .map((each) => dump(JSON.parse(JSON.stringify(each))))
          .join('---\n'),
      ),
    async json(...args: string[]) {
      const { status, stdout, stderr } = await run(...args, '-o', 'json');
      if (!stdout) throw new Error(stderr);
      return { status, stderr, ...JSON.parse(stdout) };
    },
  };
}
