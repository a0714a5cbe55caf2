import { GlassmeshError } from '../../base/error.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import { listValues } from '../../patch/miss.ts';
import { nearest } from '../../resources/nearest.ts';

const TYPES = {
  listener: 'listeners',
  route: 'routes',
  cluster: 'clusters',
  endpoint: 'endpoints',
  ecds: 'extensionConfigs',
} as const satisfies Record<string, keyof ProxyConfig>;

export type BlamedType = keyof typeof TYPES;

export interface ResourceQuery {
  /** A key of `TYPES`, its plural, or its start. */
  readonly type?: string;
  /** A resource's name, or a part of some names. */
  readonly name?: string;
}

export interface NamedResource {
  readonly type: BlamedType;
  readonly name: string;
  readonly value: object;
}

function typesNamed(text: string | undefined): BlamedType[] {
  const all = Object.keys(TYPES) as BlamedType[];
  if (text === undefined || text === 'all') return all;
  const type = all.find((each) => `${each}s`.startsWith(text.toLowerCase()));
  if (type) return [type];
  throw new GlassmeshError('unknown-type', `a proxy has no "${text}"`, {
    help: `the types are all, ${all.join(', ')}`,
  });
}

export function chooseResources(config: ProxyConfig, proxy: string, { type, name }: ResourceQuery): NamedResource[] {
  const all = typesNamed(type).flatMap((each) =>
    config[TYPES[each]].flat().map((value: { name?: string; clusterName?: string }) => ({
      type: each,
      name: value.name ?? value.clusterName ?? '',
      value,
    })),
  );
  if (name === undefined) return all;
  const exact = all.filter((each) => each.name === name);
  const found = exact.length ? exact : all.filter((each) => each.name.includes(name));
  if (found.length) return found;
  const names = all.map((each) => each.name);
  const close = nearest(name, names);
  throw new GlassmeshError('unknown-resource', `${proxy} has no ${type ?? 'resource'} with "${name}" in its name`, {
    help: close ? `did you mean "${close}"?` : `it has ${listValues(names) || 'none'}`,
  });
}
