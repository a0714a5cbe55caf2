import { mkdirSync } from 'node:fs';
import { requireOwnNetwork } from '../../support/own-network.ts';
import { mustRun } from './programs.ts';

/** The addresses that the tests' own namespace has on the bridge, as a node would. */
export const NODE = { ipv4: '10.244.0.1', otherIpv4: '10.244.0.2', ipv6: 'fd00:244::1', otherIpv6: 'fd00:244::2' };

const ip = (lines: string[], ...flags: string[]) => mustRun('ip', [...flags, '-batch', '-'], `${lines.join('\n')}\n`);

/**
 * Network namespaces on a bridge. Nothing is forwarded and there is no kube-proxy, so a Service's address leads
 * nowhere unless a proxy takes the connection.
 */
export async function startPodNetwork() {
  requireOwnNetwork();
  if (process.getuid() !== 0) throw new Error('these tests need root');
  // The names of the namespaces then end with the run, however it ends.
  mkdirSync('/run/netns', { recursive: true });
  await mustRun('mount', ['-t', 'tmpfs', 'netns', '/run/netns']);
  await ip([
    // Otherwise the bridge takes the address of a pod that joins, and the earlier pods go on sending to the old one.
    'link add pods address 02:00:00:00:00:01 type bridge',
    ...[NODE.ipv4, NODE.otherIpv4].map((address) => `address add ${address}/16 dev pods`),
    ...[NODE.ipv6, NODE.otherIpv6].map((address) => `address add ${address}/64 dev pods nodad`),
    'link set pods up',
  ]);
  const names: string[] = [];
  return {
    async join() {
      const number = 10 + names.length;
      const [name, ipv4, ipv6] = [`pod${number}`, `10.244.0.${number}`, `fd00:244::${number}`];
      names.push(name);
      await ip([
        `netns add ${name}`,
        `link add ${name} type veth peer name eth0 netns ${name}`,
        `link set ${name} master pods up`,
      ]);
      const inside = [
        `address add ${ipv4}/16 dev eth0`,
        `address add ${ipv6}/64 dev eth0 nodad`,
        'link set lo up',
        'link set eth0 up',
        `route add default via ${NODE.ipv4}`,
      ];
      await ip(inside, '-netns', name);
      /** The arguments with which `ip` runs a command there. */
      const exec = (...command: string[]) => ['netns', 'exec', name, ...command];
      return { ipv4, ipv6, exec, run: (...command: string[]) => mustRun('ip', exec(...command)) };
    },
    async remove() {
      await ip([...names.flatMap((name) => [`link delete ${name}`, `netns delete ${name}`]), 'link delete pods']);
      await mustRun('umount', ['--lazy', '/run/netns']);
    },
  };
}

export type Sandbox = Awaited<ReturnType<Awaited<ReturnType<typeof startPodNetwork>>['join']>>;
