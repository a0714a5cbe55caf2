// Runs vitest in a network namespace that has loopback alone. The arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { setup } from './global-setup.ts';
import { inOwnNetwork } from './own-network.ts';

await setup();
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
const [command, ...args] = inOwnNetwork([process.execPath, ...vitest]);
process.exit(spawnSync(command, args, { stdio: 'inherit' }).status ?? 1);
