import { expect, test } from 'vitest';
import { inspecting } from '../../test/support/inspect.ts';
import { deployment, insertHttpFilter, istio, service } from '../../test/support/manifests.ts';
import * as blame from './answers/blame.ts';
import { replay } from './replay.ts';

test('a replay blames the lines of a withheld filter, as the files do', () => {
  const late = insertHttpFilter('SIDECAR_INBOUND', 'late', 'envoy.extensions.filters.http.lua.v3.Lua', {});
  late.patch.operation = 'INSERT_AFTER';
  const files = inspecting({
    mesh: [service('web'), deployment('web'), istio('EnvoyFilter', 'late', { configPatches: [late] })],
  });
  const replayed = {
    modeFor: () => 'shared',
    answer: (mesh, question) => blame.answer({ ...mesh, source: replay(mesh.source) }, question),
  };
  const question = { proxy: 'web', object: 'late' };
  const { resources } = files.ask(blame, question);
  expect(resources).not.toEqual([]);
  expect(files.ask(replayed, question).resources).toEqual(resources);
});
