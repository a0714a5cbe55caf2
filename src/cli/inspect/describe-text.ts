import { groupBy, present, sortedEntries } from '../../base/collections.ts';
import { formatPlace } from '../../base/diagnostic.ts';
import type { PlacedOrigin } from '../../base/origin.ts';
import { counted, indented, someOf } from '../../base/words.ts';
import type { Pipeline } from '../../inspect/describe/filters.ts';
import type { MeshDescription } from '../../inspect/describe/mesh.ts';
import type { DescribedRoute } from '../../inspect/describe/routes.ts';
import type { WorkloadDescription } from '../../inspect/describe/workload.ts';
import { printable } from '../output/printable.ts';
import { formatTable } from '../output/table.ts';

type Rows = readonly (readonly string[])[];

const NAMES_SHOWN = 3;

const indent = (text: string): string => indented(text, 2);
const table = (header: readonly string[], rows: Rows): string =>
  formatTable(
    header,
    rows.map((row) => row.map(printable)),
  );
const section = (title: string, header: readonly string[], rows: Rows): string =>
  `\n${printable(title)}\n${indent(rows.length ? table(header, rows) : 'none\n')}`;

const places = (origins: readonly PlacedOrigin[]): string =>
  origins.map((origin) => formatPlace(origin) || origin.object).join(', ') || 'default';

const named = (origins: readonly PlacedOrigin[]): string =>
  origins.map((origin) => `${origin.object} ${formatPlace(origin)}`.trim()).join(', ') || 'default';

const firstLine = (text: string): string => text.split('\n', 1)[0] ?? '';

/** A service's default route is the same everywhere, so those are only counted. */
function routeSection(routes: readonly DescribedRoute[]): string {
  const written = routes.filter(({ origins }) => origins.length);
  const rows = [...groupBy(written, ({ virtualHost }) => virtualHost)].flatMap(([host, own]) =>
    own
      .filter(({ configuration }) => configuration === own[0].configuration)
      .map(({ name = '-', match, action, origins }, at) => [at ? '' : host, name, match, action, places(origins)]),
  );
  const defaults = routes.length - written.length;
  const title = defaults ? `Routes (and ${counted(defaults, 'default route')})` : 'Routes';
  return section(title, ['HOST', 'NAME', 'MATCH', 'TO', 'SOURCE'], rows);
}

function pipelineSection({ direction, listeners, chains, filters }: Pipeline): string {
  const where = listeners.length > 1 || direction !== 'inbound' ? listeners : chains;
  const rows = filters.map(({ level, name, origins }) => [
    level,
    (level === 'http' ? '  ' : '') + name,
    named(origins),
  ]);
  return section(`Filters, ${direction}: ${someOf(where, NAMES_SHOWN)}`, ['LEVEL', 'NAME', 'SOURCE'], rows);
}

export function formatWorkload(workload: Omit<WorkloadDescription, 'diagnostics'>): string {
  const { proxy, role, serviceAccount, ips, labels, istioVersion } = workload;
  const pairs = sortedEntries(labels).map((pair) => pair.join('='));
  const head = [
    `${proxy}  ${formatPlace(workload)}`.trim(),
    `  ${present([role, ips.join(' '), `service account ${serviceAccount}`, istioVersion && `proxy ${istioVersion}`]).join(', ')}`,
    `  labels: ${pairs.join(', ') || 'none'}`,
  ];
  const ports = workload.ports.map(({ port, protocol, tls, serves, origins }) => [
    String(port || 'others'),
    protocol === 'AUTO' ? 'detected' : protocol,
    tls,
    serves.join(', ') || 'passed through',
    places(origins),
  ]);
  const objects = workload.objects.flatMap((each) => [
    [each.object, each.withheld ? `WITHHELD: ${each.effect}` : each.effect, formatPlace(each)],
    ...(each.description ? [['', `"${firstLine(each.description)}"`]] : []),
  ]);
  return [
    `${head.map(printable).join('\n')}\n`,
    section('Ports', ['PORT', 'PROTOCOL', role === 'gateway' ? 'TLS' : 'MTLS', 'SERVES', 'SOURCE'], ports),
    section('Objects', ['OBJECT', 'EFFECT', 'SOURCE'], objects),
    routeSection(workload.routes),
    ...workload.pipelines.map(pipelineSection),
  ].join('');
}

export function formatMesh({ sidecars, gateways, envoyFilters }: Omit<MeshDescription, 'diagnostics'>): string {
  const head = `${counted(sidecars, 'sidecar')}, ${counted(gateways, 'gateway')}, ${counted(envoyFilters.length, 'EnvoyFilter')}`;
  const blocks = envoyFilters.map((filter, at) => {
    const { object, priority, scope, description, patches, selects, changes, withheldFrom } = filter;
    const listed = (proxies: readonly string[]): string => (proxies.length ? `: ${someOf(proxies, NAMES_SHOWN)}` : '');
    const lines = present([
      `${at + 1}. ${object}  ${formatPlace(filter)}`.trim(),
      description && `   "${firstLine(description)}"`,
      `   priority ${priority}; for ${scope}; ${someOf(patches, NAMES_SHOWN) || 'no patches'}`,
      `   selects ${counted(selects.length, 'proxy', 'proxies')}, changes ${changes.length || 'none'}${listed(changes)}`,
      withheldFrom.length > 0 && `   WITHHELD from ${withheldFrom.length}${listed(withheldFrom)}`,
    ]);
    return `\n${lines.map(printable).join('\n')}\n`;
  });
  return `${head}${blocks.length > 1 ? ', in the order in which they apply' : ''}\n${blocks.join('')}`;
}
