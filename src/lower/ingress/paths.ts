// The paths and hosts of an Ingress, each with its place in the file.
import { present, unique } from '../../base/collections.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { field, type Source } from '../../base/origin.ts';
import type { IngressBackend, IngressPath } from '../../resources/ingress.ts';
import type { ResourceOf } from '../../resources/kinds.ts';

export type Ingress = ResourceOf<'Ingress'>;

/** Stands for the rules that name no host. */
export const ANY_HOST = '*';

export interface PlacedPath {
  readonly host: string;
  /** Absent for the default backend. */
  readonly path?: IngressPath;
  readonly backend: IngressBackend;
  /** Where the path, or the default backend, is in the Ingress. */
  readonly at: FieldPath;
  readonly hostSource?: Source;
}

export function pathsOf({ spec }: Ingress): PlacedPath[] {
  return (spec.rules ?? []).flatMap((rule, index) =>
    (rule.http?.paths ?? []).map((path, inner) => ({
      host: rule.host || ANY_HOST,
      path,
      backend: path.backend,
      at: ['spec', 'rules', index, 'http', 'paths', inner],
      hostSource: field(rule, 'host'),
    })),
  );
}

export function defaultPathOf({ spec }: Ingress): PlacedPath | undefined {
  const name = spec.backend ? 'backend' : 'defaultBackend';
  const backend = spec[name];
  return backend && { host: ANY_HOST, backend, at: ['spec', name] };
}

export const allPathsOf = (ingress: Ingress): PlacedPath[] => present([...pathsOf(ingress), defaultPathOf(ingress)]);

export const backendAt = ({ path, at }: PlacedPath): FieldPath => (path ? [...at, 'backend'] : at);

export const ruleHostsOf = ({ spec }: Ingress): string[] =>
  unique((spec.rules ?? []).map(({ host }) => host || ANY_HOST));

export const isWildcardHost = (host: string): boolean => host.startsWith('*.');

/** The one wildcard that covers a host by the specification. */
export function wildcardOver(host: string): string | undefined {
  return host.startsWith('*') || !host.includes('.') ? undefined : `*${host.slice(host.indexOf('.'))}`;
}
