import type { FieldPath } from '../base/diagnostic.ts';
import type { Problem } from '../verify/problem.ts';
import type { ProxyConfig } from './proxy-config.ts';

export type ResourceType = keyof ProxyConfig;

/** Something in a proxy's config that Envoy would reject. */
export interface Fault extends Problem {
  readonly type: ResourceType | 'bootstrap';
  /** The resource that has it. */
  readonly name: string;
  /** What is at `path`, if that is a single value. It leads back to the input's line. */
  readonly value?: string | number | boolean;
}

const CRASH = 'internal';

export function crashOf(error: unknown): Fault {
  const message = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return { code: CRASH, message, path: [], type: 'listeners', name: '' };
}

export const isCrash = ({ code }: Fault): boolean => code === CRASH;

export const NO_FAULTS: readonly Fault[] = [];

export const NOUNS: Readonly<Record<Fault['type'], string>> = {
  listeners: 'listener',
  routes: 'route configuration',
  clusters: 'cluster',
  endpoints: 'endpoint list',
  extensionConfigs: 'extension config',
  bootstrap: 'bootstrap',
};

export const nameOf = (resource: { readonly name?: string; readonly clusterName?: string }): string =>
  resource.name ?? resource.clusterName ?? '';

function scalarAt(resource: unknown, path: FieldPath): Fault['value'] {
  const value = path.reduce((holder, step) => (holder as Record<string, unknown> | undefined)?.[step], resource);
  return typeof value === 'object' ? undefined : (value as Fault['value']);
}

export function faultsOf(type: Fault['type'], resource: object, problems: readonly Problem[]): readonly Fault[] {
  if (!problems.length) return NO_FAULTS;
  return problems.map((problem) => ({
    ...problem,
    type,
    name: nameOf(resource),
    value: scalarAt(resource, problem.path),
  }));
}

// Not the path, which shifts when something is inserted before it.
const keyOf = ({ type, name, code, message }: Fault): string => `${type} ${name} ${code} ${message}`;

export function faultsBeyond(faults: readonly Fault[], known: readonly Fault[]): readonly Fault[] {
  const keys = new Set(known.map(keyOf));
  return faults.filter((fault) => !keys.has(keyOf(fault)));
}
