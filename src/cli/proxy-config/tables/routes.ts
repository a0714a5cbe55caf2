import { compareText, present } from '../../../base/collections.ts';
import type { Route, VirtualHost } from '../../../envoy/types.ts';
import { type SectionOf, sourceOf } from './section.ts';

const MAX_DOMAINS = 2;

/** A service has a dozen spellings, and its shortest says as much as all of them. */
function describeDomains({ domains = [] }: VirtualHost): string {
  const shown = domains.toSorted((a, b) => a.length - b.length).slice(0, MAX_DOMAINS);
  return shown.join(', ') + (domains.length > MAX_DOMAINS ? ` + ${domains.length - MAX_DOMAINS} more` : '');
}

export function describeMatch({ match = {} }: Route): string {
  const { prefix, path, pathSeparatedPrefix, safeRegex, headers = [], queryParameters = [] } = match;
  return present([
    prefix !== undefined && `${prefix}*`,
    path,
    pathSeparatedPrefix && `PathPrefix:${pathSeparatedPrefix}`,
    safeRegex && `regex ${safeRegex.regex}`,
    ...headers.map(({ name, invertMatch }) => `header ${invertMatch ? 'not ' : ''}${name}`),
    ...queryParameters.map(({ name }) => `query ${name}`),
  ]).join(', ');
}

export const routeSection: SectionOf = (config, filters) => {
  const resources = config.routes
    .filter(({ name }) => !filters.name || name === filters.name)
    .sort(({ name: a = '' }, { name: b = '' }) => Number(a) - Number(b) || compareText(a, b));
  if (!filters.verbose) {
    const rows = resources.map(({ name = '', virtualHosts = [] }) => [name, String(virtualHosts.length)]);
    return { resources, header: ['NAME', 'VIRTUAL HOSTS'], rows };
  }
  return {
    resources,
    header: ['NAME', 'VHOST NAME', 'DOMAINS', 'MATCH', 'VIRTUAL SERVICE'],
    rows: resources.flatMap(({ name = '', virtualHosts = [] }) =>
      virtualHosts.flatMap((host) => {
        const start = [name, host.name ?? '', describeDomains(host)];
        return (
          host.routes?.map((route) => [...start, describeMatch(route), sourceOf(route.metadata)]) ?? [
            [...start, '/*', '404'],
          ]
        );
      }),
    ),
  };
};
