import { compareText } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { serviceHost } from './host.ts';
import { objects } from './objects.ts';
import type { Service } from './service.ts';

type Alias = NonNullable<Service['aliases']>[number];

export function externalNameOf({ spec }: ResourceOf<'Service'>): string | undefined {
  return (spec.type === 'ExternalName' && spec.externalName) || undefined;
}

const byExternalName = objects('Service').index((service) => {
  const target = externalNameOf(service);
  return target ? [target] : [];
});

/** The ExternalName Services that lead to a host, directly or through each other. The host must not be one itself. */
export function aliasesOf(db: Database, host: string): Pick<Service, 'aliases'> {
  const found = new Map<string, Alias>();
  const pending = [host];
  for (const target of pending) {
    for (const { metadata, spec } of byExternalName(db, target)) {
      const alias = { host: serviceHost(metadata.name, metadata.namespace), namespace: metadata.namespace };
      if (found.has(alias.host)) continue;
      found.set(alias.host, from([field(metadata, 'name', 'namespace'), field(spec, 'externalName')], alias));
      pending.push(alias.host);
    }
  }
  if (!found.size) return {};
  const aliases = [...found.values()].sort(
    (a, b) => compareText(a.namespace, b.namespace) || compareText(a.host, b.host),
  );
  return from(aliases, { aliases });
}
