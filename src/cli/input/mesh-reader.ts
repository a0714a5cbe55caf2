import { uniqueBy } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { findingKey } from '../../base/diagnostic.ts';
import type { SecretSummary } from '../../identity/summary.ts';
import type { Configs } from '../../inspect/diff/groups.ts';
import { type PackedConfigs, unpackConfigs } from '../../inspect/diff/packed-configs.ts';
import { findProxy } from '../../inspect/find-proxy.ts';
import { type RenderedConfig, renderConfig, renderWithoutKeys } from '../../inspect/rendering.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { fetchJson } from './remote.ts';

/** Proxies' config, from files or from a running server. Only the proxies that are asked about are compiled. */
export interface MeshReader {
  /** The ids of the proxies that these names mean, or of all proxies. */
  proxies(names: readonly string[]): Promise<string[]>;
  /** For a caller that is about to read every proxy's config. */
  prepareAll?(): Promise<void>;
  config(id: string): Promise<RenderedConfig>;
  secrets(id: string): Promise<SecretSummary[]>;
  /** Prints what compiling found, each cause once. */
  report(): void;
}

export function readMesh(options: InputOptions, implyProxies?: boolean): MeshReader | Promise<MeshReader> {
  return options.server ? serverReader(options.server, options.namespace) : fileReader(options, implyProxies);
}

function serverReader(server: string, namespace: string | undefined): MeshReader {
  const named = (proxy?: string): Promise<string[]> => fetchJson(server, 'proxies', { proxy, namespace });
  let whole: Configs | undefined;
  return {
    proxies: async (names) => (names.length ? (await Promise.all(names.map((name) => named(name)))).flat() : named()),
    prepareAll: async () => {
      // One answer holds what proxies share once. Whoever may read only some namespaces asks for each proxy.
      whole = await fetchJson<PackedConfigs>(server, 'configs').then(unpackConfigs, (error) =>
        error.code === 'forbidden' ? undefined : Promise.reject(error),
      );
    },
    config: async (proxy) => {
      const known = whole?.get(proxy);
      return known ? renderConfig(known) : fetchJson(server, 'config', { proxy });
    },
    secrets: (proxy) => fetchJson(server, 'secrets', { proxy }),
    report: () => {},
  };
}

async function fileReader(options: InputOptions, implyProxies: boolean | undefined): Promise<MeshReader> {
  const {
    source: compiler,
    inputs,
    dumps,
  } = await (await import('./load-source.ts')).loadSource(options, { implyProxies });
  const all = compiler.proxies();
  const byId = new Map(all.map((identity) => [identity.id, identity]));
  const identityOf = (name: string): (typeof all)[number] => byId.get(name) ?? findProxy(all, name, options.namespace);
  const found = new Set<Diagnostic>();
  return {
    proxies: async (names) => (names.length ? names.map(identityOf) : all).map(({ id }) => id),
    config: async (id) => {
      const { config, diagnostics } = compiler.compile(identityOf(id));
      for (const diagnostic of diagnostics) found.add(diagnostic);
      return renderWithoutKeys(config, options.target === 'istio' && !dumps.length);
    },
    secrets: async (id) => {
      const { describeSecrets } = await import('../../server/inspection.ts');
      const dump = dumps.find(({ identity }) => identity.id === id);
      if (dump) return dump.secrets.map((await import('../../identity/summary.ts')).summarize);
      return describeSecrets(compiler.db, identityOf(id), compiler.compile(identityOf(id)).config);
    },
    report: () => printDiagnostics(uniqueBy(found, findingKey).map((diagnostic) => inputs.locate(diagnostic))),
  };
}
