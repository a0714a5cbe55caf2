import { readFileSync } from 'node:fs';

/** The command line that runs a program as root of a network namespace that has loopback alone. */
export function inOwnNetwork(command: string[]) {
  // Anyone else becomes root of a user namespace, which has no other users.
  const namespaces = ['--net', '--mount', ...(process.getuid?.() === 0 ? [] : ['--map-root-user'])];
  return [
    'unshare',
    ...namespaces,
    'env',
    'OWN_NETWORK=1',
    'sh',
    '-c',
    'ip link set lo up && exec "$@"',
    'sh',
    ...command,
  ];
}

/** The tests use fixed ports and change addresses, which is harmless only there. */
export function requireOwnNetwork() {
  if (!process.env.OWN_NETWORK || readFileSync('/proc/net/route', 'utf8').trim().includes('\n'))
    throw new Error(
      'these tests need a network namespace of their own: run them through test/support/run-isolated.ts, as the npm scripts do',
    );
}
