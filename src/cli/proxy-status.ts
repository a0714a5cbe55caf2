import { compareText, groupBy } from '../base/collections.ts';
import { formatPlace } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { someOf } from '../base/words.ts';
import type { ProxyReport } from '../server/proxy-reports.ts';
import type { ResourceKind } from '../xds/resource-types.ts';
import { fetchJson } from './input/remote.ts';
import { printJson, printYaml, write } from './output/output.ts';
import { printable } from './output/printable.ts';
import { formatTable } from './output/table.ts';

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

const PROXIES_SHOWN = 4;

/** Envoy's objections and the objects at fault, as indented lines, if a proxy has any. */
function troublesOf({ id, types, withheld, faults }: ProxyReport): [id: string, text: string][] {
  const rejections = Object.entries(types).flatMap(([kind, { error }]) =>
    error ? `rejected its ${kind}: ${error.trim()}` : [],
  );
  const objects = withheld.flatMap((object) => {
    const own = faults.filter((fault) => fault.object === object);
    const head = `at fault, and withheld: ${object}  ${formatPlace(own[0] ?? {})}`.trimEnd();
    return [head, ...own.map(({ message }) => `  ${message}`)];
  });
  const lines = [
    ...rejections,
    ...(objects.length || !rejections.length ? objects : ['no object was found to be at fault']),
  ];
  return lines.length ? [[id, lines.map((line) => `  ${printable(line)}\n`).join('')]] : [];
}

function describe(reports: readonly ProxyReport[]): string {
  const kinds = Object.keys(COLUMNS) as ResourceKind[];
  const rows = reports.map(({ id, types, form, istioVersion = '-' }) => [
    id,
    ...kinds.map((kind) => types[kind]?.state.toUpperCase() ?? '-'),
    form,
    istioVersion,
  ]);
  const notes = [...groupBy(reports.flatMap(troublesOf), ([, text]) => text)].map(
    ([text, alike]) =>
      `${someOf(
        alike.map(([id]) => id),
        PROXIES_SHOWN,
      )}:\n${text}`,
  );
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
