import type { MatchValue } from '../../../patch/miss.ts';
import type { ApplyTo } from '../../../resources/patch-types.ts';
import type { Patch } from '../../../view/patch.ts';
import { messagesOf } from '../messages.ts';
import { atMiss, type TotalMiss, totalMisses } from '../misses.ts';
import type { Rule } from '../rule.ts';
import { titleOf } from '../words.ts';

/** By condition: the message that it is tested on, and that message's field. */
const TESTED: Partial<Record<TotalMiss['condition'], string>> = {
  'listener.name': 'Listener name',
  'listener.portNumber': 'SocketAddress portValue',
  'listener.filterChain.name': 'FilterChain name',
  'listener.filterChain.sni': 'FilterChainMatch serverNames',
  'listener.filterChain.transportProtocol': 'FilterChainMatch transportProtocol',
  'listener.filterChain.applicationProtocols': 'FilterChainMatch applicationProtocols',
  'listener.filterChain.destinationPort': 'FilterChainMatch destinationPort',
  'listener.filterChain.filter.name': 'Filter name',
  'listener.filterChain.filter.subFilter.name': 'HttpFilter name',
  'listener.listenerFilter': 'ListenerFilter name',
  'routeConfiguration.name': 'RouteConfiguration name',
  'routeConfiguration.vhost.name': 'VirtualHost name',
  'routeConfiguration.vhost.domainName': 'VirtualHost domains',
  'routeConfiguration.vhost.route.name': 'Route name',
  'cluster.name': 'Cluster name',
};

/** What these add is complete: no patch sees it, or anything in it. */
const CLOSED: readonly ApplyTo[] = ['LISTENER', 'FILTER_CHAIN', 'VIRTUAL_HOST', 'HTTP_ROUTE', 'CLUSTER'];

function holds(maker: Patch, condition: TotalMiss['condition'], wanted: MatchValue | undefined): boolean {
  if (condition === 'cluster.service')
    return maker.applyTo === 'CLUSTER' && String(maker.value.name).split('|').at(-1) === wanted;
  if (condition === 'listener.portNumber' && maker.applyTo !== 'LISTENER')
    return holds(maker, 'listener.filterChain.destinationPort', wanted);
  const [type, field = ''] = TESTED[condition]?.split(' ') ?? [];
  return messagesOf(maker).some(
    (each) => each.type.endsWith(`.${type}`) && [each.value[field]].flat().includes(wanted),
  );
}

export const targetMadeLater: Rule = {
  code: 'target-made-later',
  severity: 'warning',
  explanation: `A patch is for something that another patch makes in a later phase. Listeners, filter chains, virtual
    hosts, routes and clusters are added after all other patches have run, and a filter's MERGE runs after every insert.
    No priority changes that. Write the change into the value of the patch that makes the target.`,
  *check(survey) {
    for (const { run, patch, condition, wanted } of totalMisses(survey)) {
      const views = run.results.map(({ view }) => view);
      const maker = survey.runs.find(({ patch: other, applied }) => {
        // Inline routes are patched before their connection manager is.
        const bringsRoutes = other.applyTo === 'NETWORK_FILTER' && condition.startsWith('routeConfiguration');
        const adds = bringsRoutes || (CLOSED.includes(other.applyTo) && /^(ADD|INSERT)/.test(other.operation));
        const renames = other.operation === 'MERGE' && other.applyTo === patch.applyTo && other.value.name === wanted;
        return applied.some((view) => views.includes(view)) && (renames || (adds && holds(other, condition, wanted)));
      })?.patch;
      if (!maker) continue;
      const renames = maker.operation === 'MERGE' && maker.applyTo === patch.applyTo;
      yield {
        ...atMiss(patch, condition),
        message: `${titleOf(patch)} matches nothing: ${condition} "${wanted}" exists only after ${titleOf(maker)} (${maker.applyTo} ${maker.operation}), which runs in a later phase${renames ? '' : ', and what it adds gets no further patches, whatever the priority'}`,
        help: renames
          ? 'match the name that the target has before that MERGE renames it'
          : `write this change into the value of ${titleOf(maker)}, and remove this patch`,
      };
    }
  },
};
