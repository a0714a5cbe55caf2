// How early Istio names services and their versions.
import { sortedEntries } from '../../base/collections.ts';
import { field, from, type Source } from '../../base/origin.ts';
import type { ServiceName } from '../../resources/early/routing.ts';
import { CLUSTER_DOMAIN } from '../../resources/host.ts';
import type { Resource } from '../../resources/kinds.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import { dnsLabel } from '../../resources/syntax.ts';
import { digest } from '../ingress/lowered.ts';

export function hostNamed(name: ServiceName, { metadata }: Resource): string {
  if (typeof name === 'string') return name;
  return (
    name.service ?? `${name.name}.${name.namespace ?? metadata.namespace}.${name.domain ?? `svc.${CLUSTER_DOMAIN}`}`
  );
}

export const labelsIn = (name: ServiceName | undefined): StringMap | undefined =>
  typeof name === 'object' ? name.labels : undefined;

/** The fields that a service's name is written in, as a source for `from`. */
export function nameFields<Key extends string>(holder: { readonly [Name in Key]?: ServiceName }, key: Key): Source {
  const name: ServiceName | undefined = holder[key];
  return typeof name === 'object' ? field(name, 'name', 'namespace', 'domain', 'service') : field(holder, key);
}

/** Some of a service's pods, as a DestinationRule names them. */
export interface Version {
  readonly name: string;
  readonly labels: StringMap;
}

/** Equal labels give equal names, so that a policy meets the routes that it is for. No labels mean the whole service. */
export function versionOf(labels: StringMap | undefined): Version | undefined {
  const pairs = sortedEntries(labels);
  if (!labels || !pairs.length) return undefined;
  const plain = `tags-${pairs.map(([, value]) => value).join('-')}`;
  const isUsual = pairs.length === 1 && labels.version !== undefined && !dnsLabel(plain);
  const stem = plain.toLowerCase().replace(/[_.]/g, '-').slice(0, 50);
  return from(labels, { name: isUsual ? plain : `${stem}-${digest(pairs)}`, labels });
}
