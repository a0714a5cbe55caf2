// Runs the tests of this folder. Its arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { setup } from '../support/global-setup.ts';
import { inOwnNetwork } from './support/own-network.ts';

await setup();
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/cluster/vitest.config.ts'];
const [command, ...args] = inOwnNetwork([process.execPath, ...vitest, ...process.argv.slice(2)]);
process.exit(spawnSync(command, args, { stdio: 'inherit' }).status ?? 1);
