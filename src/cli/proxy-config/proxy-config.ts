import { GlassmeshError } from '../../base/error.ts';
import { redact } from '../../envoy/redact.ts';
import { type MeshReader, readMesh } from '../input/mesh-reader.ts';
import type { InputOptions } from '../options.ts';
import { printJson, printYaml, write } from '../output/output.ts';
import { formatTable } from '../output/table.ts';
import { clusterSection } from './tables/clusters.ts';
import { endpointSection } from './tables/endpoints.ts';
import { extensionConfigSection } from './tables/extension-configs.ts';
import { listenerSection } from './tables/listeners.ts';
import { routeSection } from './tables/routes.ts';
import { secretSection } from './tables/secrets.ts';
import type { Filters, Section } from './tables/section.ts';

const SECTIONS = {
  listeners: listenerSection,
  routes: routeSection,
  clusters: clusterSection,
  endpoints: endpointSection,
  extensionConfigs: extensionConfigSection,
};

export type Subject = keyof typeof SECTIONS | 'secrets' | 'all';

interface ProxyConfigOptions extends InputOptions, Filters {
  readonly output: 'short' | 'json' | 'yaml';
}

async function sectionsOf(
  mesh: MeshReader,
  id: string,
  subject: Subject,
  filters: Filters,
): Promise<Record<string, Section>> {
  if (subject === 'secrets') return { secrets: secretSection(await mesh.secrets(id)) };
  const config = redact(await mesh.config(id));
  if (subject !== 'all') return { [subject]: SECTIONS[subject](config, filters) };
  const sections = Object.entries(SECTIONS).map(([kind, sectionOf]) => [kind, sectionOf(config, filters)]);
  return { ...Object.fromEntries(sections), secrets: secretSection(await mesh.secrets(id)) };
}

export async function showProxyConfig(subject: Subject, names: string[], options: ProxyConfigOptions): Promise<number> {
  const mesh = await readMesh(options);
  const [id = '', ...others] = await mesh.proxies(names);
  if (!id || others.length) {
    const help = 'name one as POD.NAMESPACE; the name may be left out only for a single config dump';
    throw new GlassmeshError('no-proxy', `which proxy? There are ${id ? others.length + 1 : 'none'}`, { help });
  }
  const sections = await sectionsOf(mesh, id, subject, options);
  mesh.report();
  if (options.output === 'short') {
    const shown = Object.values(sections).filter(({ rows }) => subject !== 'all' || rows.length);
    await write(shown.map(({ header, rows }) => formatTable(header, rows)).join('\n'));
  } else {
    const resources = Object.fromEntries(Object.entries(sections).map(([kind, section]) => [kind, section.resources]));
    await (options.output === 'json' ? printJson : printYaml)(subject === 'all' ? resources : resources[subject]);
  }
  return 0;
}
