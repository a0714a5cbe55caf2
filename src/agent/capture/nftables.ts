import { present } from '../../base/collections.ts';
import type { Family, Rule, Rules } from './rules.ts';

function spell({ from, to, port, inInterface, outInterface, user, action }: Rule, ip: string): string {
  return present([
    'meta l4proto tcp',
    inInterface && `iifname "${inInterface}"`,
    outInterface && `oifname "${outInterface}"`,
    from && `${ip} saddr ${from}`,
    to && `${ip} daddr ${to}`,
    port !== undefined && `tcp dport ${port}`,
    user !== undefined && `meta skuid ${user}`,
    action === 'return' ? action : 'jump' in action ? `jump ${action.jump}` : `redirect to :${action.redirect}`,
  ]).join(' ');
}

/** For `nft -f`. It replaces the table `glassmesh` in one step, and touches no other. Without rules, it removes it. */
export function nftablesScript(rules: Rules | undefined, family: Family): string {
  const ip = family === 4 ? 'ip' : 'ip6';
  const table = `table ${ip} glassmesh`;
  const chains = Object.entries(rules ?? {}).flatMap(([name, list]) => [
    `  chain ${name} {`,
    ...(name === 'prerouting' || name === 'output' ? [`    type nat hook ${name} priority -100;`] : []),
    ...list.map((rule) => `    ${spell(rule, ip)}`),
    '  }',
  ]);
  return [`add ${table}`, `delete ${table}`, ...(rules ? [`${table} {`, ...chains, '}'] : []), ''].join('\n');
}
