import { present } from '../../base/collections.ts';
import type { Chain, Rule, Rules } from './rules.ts';

const CHAINS: readonly Chain[] = ['inbound', 'outbound', 'prerouting', 'output'];

const nameOf = (chain: Chain): string => `GLASSMESH_${chain.toUpperCase()}`;

function spell({ from, to, port, inInterface, outInterface, user, action }: Rule): string {
  return present([
    '-p tcp',
    inInterface && `-i ${inInterface}`,
    outInterface && `-o ${outInterface}`,
    from && `-s ${from}`,
    to && `-d ${to}`,
    port !== undefined && `--dport ${port}`,
    user !== undefined && `-m owner --uid-owner ${user}`,
    '-j',
    action === 'return' ? 'RETURN' : 'jump' in action ? nameOf(action.jump) : `REDIRECT --to-ports ${action.redirect}`,
  ]).join(' ');
}

/**
 * For `iptables-restore --noflush`. `saved` is the nat table as it is. It replaces the GLASSMESH chains in one step,
 * and touches no other rule. Without rules, it removes them.
 */
export function iptablesScript(rules: Rules | undefined, saved: string): string {
  const hooks = (['prerouting', 'output'] as const).map((chain) => `${chain.toUpperCase()} -j ${nameOf(chain)}`);
  const isThere = (hook: string): boolean => saved.includes(`-A ${hook}\n`);
  const lines = rules
    ? [
        ...CHAINS.flatMap((chain) => rules[chain].map((rule) => `-A ${nameOf(chain)} ${spell(rule)}`)),
        ...hooks.filter((hook) => !isThere(hook)).map((hook) => `-A ${hook}`),
      ]
    : [...hooks.filter(isThere).map((hook) => `-D ${hook}`), ...CHAINS.map((chain) => `-X ${nameOf(chain)}`)];
  // Declaring a chain empties it.
  return ['*nat', ...CHAINS.map((chain) => `:${nameOf(chain)} - [0:0]`), ...lines, 'COMMIT', ''].join('\n');
}
