import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/support/cli.ts';
import { StateDir } from './state-dir.ts';

function newState() {
  const folder = temporaryFolder();
  const state = new StateDir(join(folder, 'state'));
  return { state, file: join(state.path, 'accepted.state') };
}

test('what was written is read back, from a file that only its owner can read', async () => {
  const { state, file } = newState();
  expect(await state.read('accepted')).toBeUndefined();
  await state.write('accepted', { old: true });
  await state.write('accepted', { text: 'é\n', 2: 1, 1: 2 });
  expect(await state.read('accepted')).toEqual({ text: 'é\n', 2: 1, 1: 2 });
  expect(readdirSync(state.path)).toEqual(['accepted.state']);
  expect([state.path, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test('format 1 stays readable', async () => {
  const { state, file } = newState();
  await state.write('accepted', 0);
  writeFileSync(
    file,
    '{"version":1,"checksum":"44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a","content":{}}',
  );
  expect(await state.read('accepted')).toEqual({});
});

test.each([
  ['cut short', (text: string) => text.slice(0, -4), 'state-damaged'],
  ['altered', (text: string) => text.replace('hidden', 'hiddem'), 'state-damaged'],
  ['emptied', () => '', 'state-damaged'],
  ['null', () => 'null', 'state-damaged'],
  ['from a later release', (text: string) => text.replace('"version":1', '"version":2'), 'state-version'],
])('a file that is %s is refused, unquoted and untouched', async (_what, damage, code) => {
  const { state, file } = newState();
  await state.write('accepted', { key: 'hidden' });
  const damaged = damage(readFileSync(file, 'utf8'));
  writeFileSync(file, damaged);
  const { diagnostic } = await state.read('accepted').catch((error) => error);
  expect(diagnostic).toMatchObject({ code, message: expect.stringContaining(file) });
  expect(JSON.stringify(diagnostic)).not.toContain('hidde');
  expect(readFileSync(file, 'utf8')).toBe(damaged);
});
