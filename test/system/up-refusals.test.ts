import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBackend } from '../support/backend.ts';
import { sharedFolder } from '../support/cli.ts';
import { deployment, gateway, toYaml } from '../support/manifests.ts';
import { CLI } from '../support/mesh.ts';

const cwd = sharedFolder();
writeFileSync(join(cwd, 'good.yaml'), toYaml([gateway(), deployment('web')]));
writeFileSync(join(cwd, 'broken.yaml'), 'kind: Service\nmetadata: {name: [web\n');
const taken = await startBackend('taken');

test.each([
  ['a missing file', '-f absent.yaml', /absent\.yaml/],
  ['broken YAML', '-f broken.yaml', /broken\.yaml:\d+:\d+/],
  ['a malformed port', '-f good.yaml --port 80', /--port 80 is not \[GATEWAY=\]LOCAL:SERVICE/],
  ['a port that no gateway has', '-f good.yaml --port 8080:81', /no gateway has the Service port 81[\s\S]*has 80, 443/],
  ['a port in use', `-f good.yaml --port ${taken.port}:80`, /cannot listen on 127\.0\.0\.1:\d+: it is in use/],
  [
    'a state file in no folder',
    '-f good.yaml --state-file absent/state.json',
    /cannot write the state file absent\/state\.json: no such/,
  ],
  ['a missing Envoy', '-f good.yaml --envoy ./absent', /absent \(from --envoy\) is not a program/],
  ['too many pods', '-f good.yaml --max-pods 1', /has 2 pods, and `up` runs at most 1/],
])('`up` refuses %s, says why, and ends', (_, args, message) => {
  const { status, stderr } = spawnSync(process.execPath, [CLI, 'up', ...args.split(' ')], {
    cwd,
    encoding: 'utf8',
    timeout: 60_000,
  });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(status).toBe(2);
});
