// Runs vitest in a network namespace that has loopback alone. The arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { setup } from '../support/global-setup.ts';
import { inOwnNetwork } from './support/own-network.ts';

await setup();
const config = process.argv.includes('--config') ? [] : ['--config', 'test/cluster/vitest.config.ts'];
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...config, ...process.argv.slice(2)];
const [command, ...args] = inOwnNetwork([process.execPath, ...vitest]);
process.exit(spawnSync(command, args, { stdio: 'inherit' }).status ?? 1);
