import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import assembler from 'wabt';
import { startBackend } from '../support/backend.ts';
import { sharedFolder } from '../support/cli.ts';
import { deployment, insertHttpFilter, istio, loopbackEntry, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { tally } from '../support/requests.ts';

/** A proxy-wasm filter that adds `x-wasm: ran` to each response. Header map 2 is the response's. */
const STAMP = `(module
  (import "env" "proxy_add_header_map_value" (func $add (param i32 i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 16) "x-wasmran")
  (func (export "proxy_abi_version_0_2_1"))
  (func (export "proxy_on_memory_allocate") (param i32) (result i32) (i32.const 1024))
  (func (export "proxy_on_context_create") (param i32 i32))
  (func (export "proxy_on_response_headers") (param i32 i32 i32) (result i32)
    (drop (call $add (i32.const 2) (i32.const 16) (i32.const 6) (i32.const 22) (i32.const 3)))
    (i32.const 0)))`;

const folder = sharedFolder();
const filename = join(folder, 'stamp.wasm');
writeFileSync(filename, (await assembler()).parseWat('stamp.wat', STAMP).toBinary({}).buffer);

const HTTP = 'envoy.extensions.filters.http';
const ALWAYS = { default_value: { numerator: 100 } };

const filtered = (app: string, ...configPatches: object[]) => [
  deployment(app),
  service(app),
  istio('EnvoyFilter', app, { workloadSelector: { labels: { app } }, configPatches }),
];
const inbound = (name: string, type: string, config: object) =>
  insertHttpFilter('SIDECAR_INBOUND', name, `${HTTP}.${type}`, config);

const WASM = `type.googleapis.com/${HTTP}.wasm.v3.Wasm`;
const discovered = inbound('stamp', 'wasm.v3.Wasm', {});
discovered.patch.value = { name: 'stamp', config_discovery: { config_source: { ads: {} }, type_urls: [WASM] } };

const mesh = useMesh(async () => {
  const judge = await startBackend(({ headers }, response) =>
    headers.authorization === 'open sesame'
      ? response.setHeader('x-user', 'ali').end()
      : response.writeHead(403).end('no'),
  );
  return {
    app: [deployment('client'), loopbackEntry('judge.test', [judge.port])],
    lua: filtered(
      'scripted',
      inbound('script', 'lua.v3.Lua', {
        default_source_code: {
          inline_string: 'function envoy_on_request(h) h:headers():add("x-lua", h:headers():get(":path")) end',
        },
      }),
    ),
    wasm: filtered('stamped', discovered, {
      applyTo: 'EXTENSION_CONFIG',
      patch: {
        operation: 'ADD',
        value: {
          name: 'stamp',
          typed_config: { '@type': WASM, config: { vm_config: { code: { local: { filename } } } } },
        },
      },
    }),
    limit: filtered(
      'limited',
      inbound('limit', 'local_ratelimit.v3.LocalRateLimit', {
        stat_prefix: 'limit',
        token_bucket: { max_tokens: 3, tokens_per_fill: 1, fill_interval: '1h' },
        filter_enabled: ALWAYS,
        filter_enforced: ALWAYS,
      }),
    ),
    authz: filtered(
      'guarded',
      inbound('judge', 'ext_authz.v3.ExtAuthz', {
        http_service: {
          server_uri: { uri: 'http://judge.test', cluster: 'outbound|80||judge.test', timeout: '20s' },
          authorization_response: { allowed_upstream_headers: { patterns: [{ exact: 'x-user' }] } },
        },
      }),
    ),
  };
});

test('Lua changes a request, on the workload that it selects alone', async () => {
  expect((await mesh.request('client', 'http://scripted/here')).json.headers['x-lua']).toBe('/here');
  expect((await mesh.request('client', 'http://stamped/here')).json.headers['x-lua']).toBeUndefined();
});

test('Wasm from a local file runs, as an extension config', async () => {
  expect(await mesh.request('client', 'http://stamped/')).toMatchObject({ status: 200, headers: { 'x-wasm': 'ran' } });
});

test('a local rate limit refuses the requests past its tokens', async () => {
  expect(await tally(5, async () => (await mesh.request('client', 'http://limited/')).status)).toEqual({
    200: 3,
    429: 2,
  });
});

test('an external server decides who gets in, and what the application is told', async () => {
  expect(await mesh.request('client', 'http://guarded/')).toMatchObject({ status: 403, body: 'no' });
  const { json } = await mesh.request('client', 'http://guarded/', { headers: { authorization: 'open sesame' } });
  expect(json.headers['x-user']).toBe('ali');
});
