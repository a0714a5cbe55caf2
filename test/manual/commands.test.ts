// The commands of the docs and of `--help` that need no cluster. test/cluster/manual.test.ts runs the others.
import { afterAll, expect, test } from 'vitest';
import { requireOwnNetwork } from '../support/own-network.ts';
import { expectRuns, follow, HELP_LINES, pagesFor } from './follow.ts';
import { placeOf } from './places.ts';
import { stopSharedMesh } from './shared-mesh.ts';
import { Terminal } from './terminal.ts';

requireOwnNetwork();
afterAll(stopSharedMesh);

test.each(pagesFor('here'))('%s', async (page) => {
  expect.hasAssertions();
  await follow(await Terminal.open(), page, 'here');
});

test.each(HELP_LINES.filter((line) => placeOf(line) === 'here'))('--help shows %s', async (line) => {
  await expectRuns(await Terminal.open(), line);
});
