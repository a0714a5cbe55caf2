import { byIdentity } from '../base/cached.ts';
import type { HttpFilter } from '../envoy/types.ts';
import { configTypeOf, folderOf, HTTP_FILTERS, NETWORK_FILTERS, stockHomesOf } from './catalog.ts';
import type { Extension } from './extensions.ts';
import { each, NONE, type Problems, problem, quoted } from './problem.ts';

const TERMINAL = new Set([
  'http.router',
  'http.mcp_router',
  'network.direct_response',
  'network.dubbo_proxy',
  'network.echo',
  'network.generic_proxy',
  'network.http_connection_manager',
  'network.redis_proxy',
  'network.tcp_proxy',
  'network.thrift_proxy',
]);

/** These depend on their config. */
const EITHER = /\.dynamic_modules\.|\.reverse_tunnel\.|\.ExtensionWithMatcher/;
const ISTIOS_OWN = /^(stats\.PluginConfig|istio\.envoy\.|io\.istio\.|envoy\.tcp\.metadataexchange\.)/;

/** Whether a filter ends the chain, where that is known. */
function isTerminal({ typedConfig }: Extension, category: string): boolean | undefined {
  const typeName = configTypeOf(typedConfig);
  if (!stockHomesOf(typeName)?.has(category)) return ISTIOS_OWN.test(typeName) ? false : undefined;
  return EITHER.test(typeName) ? undefined : TERMINAL.has(folderOf(typeName));
}

function checkOrder(filters: readonly HttpFilter[] | undefined, category: string, kind: string): Problems {
  const problems = each(filters, (filter, at) => {
    const terminal = isTerminal(filter, category);
    const next = filters?.[at + 1];
    const name = (): string => quoted(filter.name ?? '');
    if (terminal && next) {
      return problem(
        'filter-order',
        `the terminal ${kind} filter ${name()} must be the last, and ${quoted(next.name ?? '')} follows it`,
      );
    }
    if (terminal === false && !next && !filter.isOptional) {
      return problem('filter-order', `the last ${kind} filter must be a terminal one, and ${name()} is not`);
    }
    return terminal && filter.disabled
      ? problem('filter-order', `the terminal ${kind} filter ${name()} cannot be disabled`, 'disabled')
      : NONE;
  });
  // A filter after the terminal one is also a last filter that is not terminal.
  return problems.length > 1 ? problems.slice(0, 1) : problems;
}

const httpOrder = byIdentity((filters: readonly HttpFilter[]) => checkOrder(filters, HTTP_FILTERS, 'HTTP'));

export const checkHttpFilterOrder = (filters: readonly HttpFilter[] | undefined): Problems =>
  filters ? httpOrder(filters) : NONE;

export const checkNetworkFilterOrder = (filters: readonly Extension[] | undefined): Problems =>
  checkOrder(filters, NETWORK_FILTERS, 'network');
