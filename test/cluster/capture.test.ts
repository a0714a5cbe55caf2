// Both rule systems, on a real kernel. A server that says its own port stands where Envoy and the application would.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CLI } from '../support/mesh.ts';
import { NODE, type Sandbox, startPodNetwork } from './support/pod-network.ts';
import { runProgram, startDaemon, until } from './support/programs.ts';

const SERVERS = `for (const port of [22, 80, 81, 15001, 15006, 15021])
  require('http').createServer((_, response) => response.end(String(port))).listen(port, () => console.log(port))`;
const AS_PROXY = ['setpriv', '--reuid=1337', '--regid=1337', '--clear-groups'];

let network: Awaited<ReturnType<typeof startPodNetwork>>;
let pod: Sandbox;
let servers: ReturnType<typeof startDaemon>[];

beforeAll(async () => {
  network = await startPodNetwork();
  pod = await network.join();
  servers = [
    startDaemon(process.execPath, ['-e', SERVERS]),
    startDaemon('ip', pod.exec(process.execPath, '-e', SERVERS)),
  ];
  await until('the servers', () => servers.every(({ output }) => output().includes('15021')));
});

afterAll(async () => {
  await Promise.all(servers?.map((server) => server.stop()) ?? []);
  await network?.remove();
});

/** The port at which each connection arrived. */
async function arrivals(prefix: string[], ...addresses: string[]) {
  const [command, ...args] = [
    ...prefix,
    'curl',
    '-sm10',
    '-w',
    ' ',
    ...addresses.map((address) => `http://${address}`),
  ];
  return (await runProgram(command, args)).stdout.trim();
}

const fromApp = (...addresses: string[]) => arrivals(['ip', ...pod.exec()], ...addresses);
const fromProxy = (...addresses: string[]) => arrivals(['ip', ...pod.exec(...AS_PROXY)], ...addresses);
const fromNode = (...addresses: string[]) => arrivals([], ...addresses);

describe.each(['nftables', 'iptables'])('%s', (system) => {
  const capture = (...flags: string[]) =>
    pod.run(process.execPath, CLI, 'agent', 'capture', `--rules=${system}`, ...flags);
  const families = () => [
    { own: pod.ipv4, node: NODE.ipv4, other: NODE.otherIpv4, loopback: '127.0.0.1' },
    { own: `[${pod.ipv6}]`, node: `[${NODE.ipv6}]`, other: `[${NODE.otherIpv6}]`, loopback: '[::1]' },
  ];

  test("by default, all but SSH, the agent's ports, loopback and the proxy's own traffic", async () => {
    await capture();
    for (const { own, node, loopback } of families()) {
      expect(await fromNode(`${own}:80`, `${own}:22`, `${own}:15021`)).toBe('15006 22 15021');
      expect(await fromApp(`${node}:80`, `${loopback}:80`, `${own}:80`)).toBe('15001 80 80');
      expect(await fromProxy(`${node}:80`, `${loopback}:80`, `${own}:80`)).toBe('80 80 15006');
    }
  });

  test('new rules replace the old, and an exclusion wins over an inclusion', async () => {
    await capture(
      `--includeOutboundIPRanges=${NODE.otherIpv4}/32,${NODE.otherIpv6}/128`,
      '--includeOutboundPorts=81,22',
      '--excludeOutboundPorts=22',
      '--includeInboundPorts=81,22',
    );
    for (const { own, node, other } of families()) {
      expect(await fromApp(`${node}:80`, `${other}:80`, `${node}:81`, `${other}:22`)).toBe('80 15001 15001 22');
      expect(await fromNode(`${own}:80`, `${own}:81`, `${own}:22`)).toBe('80 15006 22');
    }
  });

  test('an interface can be left alone, or taken for a guest of the pod', async () => {
    await capture('--excludeInterfaces=eth0');
    expect([await fromNode(`${pod.ipv4}:80`), await fromApp(`${NODE.ipv4}:80`)]).toEqual(['80', '80']);
    await capture('--kubevirtInterfaces=eth0');
    expect(await fromNode(`${pod.ipv4}:80`)).toBe('15001');
  });

  test('--remove leaves nothing', async () => {
    await capture('--remove');
    expect([await fromNode(`${pod.ipv4}:80`), await fromApp(`${NODE.ipv4}:80`)]).toEqual(['80', '80']);
    expect(await pod.run('sh', '-c', 'nft list ruleset; iptables-save; ip6tables-save')).not.toMatch(/glassmesh/i);
  });
});
