import { expect, onTestFinished, test, vi } from 'vitest';
import { Compiler } from '../../src/compile/compiler.ts';
import { Sandbox } from '../../src/local/sandbox/sandbox.ts';
import { readText } from '../../src/sources/texts.ts';
import { deployment, toYaml } from '../support/manifests.ts';

test('waking pods does no work for those that run already', async () => {
  const inputs = readText(toYaml(['a', 'b', 'c', 'd'].map((name) => deployment(name))));
  const sandbox = await Sandbox.open({ inputs, envoy: process.env.GLASSMESH_ENVOY as string });
  onTestFinished(() => sandbox.close());
  await sandbox.wake(['a.default']);
  const located = vi.spyOn(Compiler.prototype, 'setLocal');
  const booted = vi.spyOn(Compiler.prototype, 'bootstrap');
  await sandbox.wake(['a.default', 'b.default', 'c.default']);
  expect(sandbox.pods.map(({ ready }) => ready)).toEqual([true, true, true]);
  expect(located.mock.calls.map(([id]) => id)).toEqual(['b.default', 'c.default']);
  expect(booted.mock.calls.map(([{ id }]) => id).sort()).toEqual(['b.default', 'c.default']);
});
