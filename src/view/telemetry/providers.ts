import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query, setting } from '../../base/query.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { Istio } from '../../resources/istio.ts';
import { providerHost } from '../provider-service.ts';

export type Provider = Istio<'istio.mesh.v1alpha1.MeshConfig.ExtensionProvider'>;

/** The service to which a provider sends. */
export interface Collector {
  readonly host: string;
  readonly port: number;
}

export const providerNamed = query('telemetry provider', (db, name: string): Provider | undefined =>
  meshSettings(db).extensionProviders?.find((each) => each.name?.toLowerCase() === name.toLowerCase()),
);

export const defaultProviders = setting('default providers', (db) => meshSettings(db).defaultProviders ?? {});

export function providerNames(entry: {
  readonly providers?: readonly { readonly name?: string }[];
}): string[] | undefined {
  return entry.providers?.map(({ name = '' }) => name);
}

/** Each entry with the providers that it is for. One that names none has those of the entry before it. */
export function withProviders<Entry extends Parameters<typeof providerNames>[0]>(
  entries: readonly Entry[],
  defaults: readonly string[],
): [Entry, readonly string[]][] {
  let names = defaults;
  return entries.map((entry) => {
    names = providerNames(entry) ?? names;
    return [entry, names];
  });
}

export function collectorOf(
  db: Database,
  target: { readonly service?: string; readonly port?: number },
): Collector | undefined {
  const host = providerHost(db, target.service ?? '');
  return host === undefined ? undefined : from(field(target, 'service', 'port'), { host, port: target.port ?? 0 });
}
