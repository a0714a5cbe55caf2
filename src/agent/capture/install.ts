import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { GlassmeshError } from '../../base/error.ts';
import { PASSTHROUGH_SOURCE } from '../../lower/injection/layout.ts';
import { iptablesScript } from './iptables.ts';
import { nftablesScript } from './nftables.ts';
import { type Capture, captureRules, type Family } from './rules.ts';

export type RuleSystem = 'nftables' | 'iptables';

const IPV6_ADDRESSES = '/proc/net/if_inet6';

function run(command: string, args: readonly string[], input?: string): string {
  // nft refuses to read a socket, which is what Node gives a child as standard input.
  const piped =
    input === undefined ? [command, ...args] : ['/bin/sh', '-c', 'cat | "$@"', 'glassmesh', command, ...args];
  const { status, stdout, stderr, error } = spawnSync(piped[0] as string, piped.slice(1), { input, encoding: 'utf8' });
  if (status === 0) return stdout;
  throw new GlassmeshError('capture-failed', `${command} failed: ${stderr?.trim() || error?.message}`, {
    help: 'this needs Linux, that program, and the capabilities NET_ADMIN and NET_RAW. --rules chooses nftables or iptables',
  });
}

export function captureScript(system: RuleSystem, capture: Capture | undefined, family: Family, saved = ''): string {
  const rules = capture && captureRules(capture, family);
  return system === 'nftables' ? nftablesScript(rules, family) : iptablesScript(rules, saved);
}

/** Sets the capture rules of this network namespace, or removes them. Returns the families that the kernel has. */
export function installCapture(system: RuleSystem, capture: Capture | undefined): Family[] {
  const ipv6 = existsSync(IPV6_ADDRESSES) ? readFileSync(IPV6_ADDRESSES, 'utf8') : '';
  const families: Family[] = ipv6 ? [4, 6] : [4];
  if (system === 'nftables') {
    run('nft', ['-f', '-'], families.map((family) => captureScript(system, capture, family)).join(''));
  } else {
    for (const family of families) {
      const program = family === 4 ? 'iptables' : 'ip6tables';
      const script = captureScript(system, capture, family, run(`${program}-save`, ['-t', 'nat']));
      run(`${program}-restore`, ['--noflush', '--wait'], script);
    }
  }
  // All of 127.0.0.0/8 is local, but of IPv6 only ::1.
  if (capture && / lo$/m.test(ipv6))
    run('ip', ['-6', 'address', 'replace', `${PASSTHROUGH_SOURCE[6]}/128`, 'dev', 'lo']);
  return families;
}
