import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';

interface Crd {
  readonly spec: {
    readonly group: string;
    readonly names: { readonly kind: string; readonly plural: string };
    readonly versions: readonly {
      readonly name: string;
      readonly served: boolean;
      readonly schema: { readonly openAPIV3Schema: object };
    }[];
  };
}

/** A `description` that is not text is a property of that name. */
const withoutDescriptions = (key: string, value: unknown): unknown =>
  key === 'description' && typeof value === 'string' ? undefined : value;

/** The source of a module that exports each kind's schemas. Versions with equal schemas share an entry. */
export function crdsModule(path: string): string {
  const entries = (loadAll(readFileSync(path, 'utf8')) as (Crd | null)[]).flatMap((crd) => {
    if (!crd) return [];
    const { group, names, versions } = crd.spec;
    const versionsOf = new Map<string, string[]>();
    for (const { name, schema } of versions.filter(({ served }) => served)) {
      const text = JSON.stringify(schema.openAPIV3Schema, withoutDescriptions);
      versionsOf.set(text, [...(versionsOf.get(text) ?? []), name]);
    }
    return [...versionsOf].map(([schema, versions]) => ({
      group,
      kind: names.kind,
      plural: names.plural,
      versions,
      schema,
    }));
  });
  return `export interface Crd {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  /** The served versions that have this schema. */
  readonly versions: readonly string[];
  /** The OpenAPI schema of the whole object, as JSON text, so that only the kinds in use are parsed. */
  readonly schema: string;
}

export const crds: readonly Crd[] = ${JSON.stringify(entries, null, 2)};
`;
}
