import { compareText } from '../base/collections.ts';
import { GlassmeshError } from '../base/error.ts';
import type { ProxyReport } from '../server/admin.ts';
import type { ResourceKind } from '../xds/resource-types.ts';
import { printJson, printYaml, write } from './output.ts';
import { fetchJson } from './remote.ts';
import { formatTable } from './table.ts';

interface ProxyStatusOptions {
  readonly server: string;
  readonly namespace?: string;
  readonly output: 'short' | 'json' | 'yaml';
}

const COLUMNS: Readonly<Record<ResourceKind, string>> = {
  clusters: 'CDS',
  listeners: 'LDS',
  endpoints: 'EDS',
  routes: 'RDS',
  extensionConfigs: 'ECDS',
  secrets: 'SDS',
};

function describe(reports: readonly ProxyReport[]): string {
  const kinds = Object.keys(COLUMNS) as ResourceKind[];
  const rows = reports.map(({ id, types, form, istioVersion = '-' }) => [
    id,
    ...kinds.map((kind) => types[kind]?.state.toUpperCase() ?? '-'),
    form,
    istioVersion,
  ]);
  const notes = reports.flatMap(({ id, types, withheld }) => [
    ...Object.entries(types).flatMap(([kind, { error }]) =>
      error ? `${id} rejected its ${kind}: ${error.trim()}\n` : [],
    ),
    ...withheld.map((object) => `${id}: the latest version of ${object} is withheld\n`),
  ]);
  return (
    formatTable(['NAME', ...Object.values(COLUMNS), 'XDS', 'VERSION'], rows) +
    (notes.length ? `\n${notes.join('')}` : '')
  );
}

export async function run([proxy]: string[], { server, namespace, output }: ProxyStatusOptions): Promise<number> {
  const reports = (await fetchJson<ProxyReport[]>(server, 'status', { proxy, namespace }))
    .filter(({ id }) => proxy || !namespace || id.endsWith(`.${namespace}`))
    .sort((a, b) => compareText(a.id, b.id));
  if (proxy && !reports.length) throw new GlassmeshError('not-connected', `the proxy "${proxy}" is not connected`);
  if (output === 'short') await write(describe(reports));
  else await (output === 'json' ? printJson : printYaml)(reports);
  return reports.some(({ state }) => state === 'rejected') ? 1 : 0;
}
