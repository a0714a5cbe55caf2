import { compareText, unique } from '../../base/collections.ts';
import { GlassmeshError } from '../../base/error.ts';
import { typeNameOf } from '../../envoy/any.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import type { Schema } from '../../envoy/schema.ts';
import { listValues } from '../../patch/miss.ts';
import { istioSchema } from '../../resources/istio.ts';
import { SPEC_TYPES } from '../../resources/kinds.ts';
import { looseSpelling, nearest } from '../../resources/nearest.ts';
import { VALUE_TYPES } from '../../resources/patch-types.ts';
import { lastPart } from '../names.ts';

export interface FoundType {
  readonly schema: Schema;
  readonly name: string;
  /** The other types that the same words could mean. */
  readonly others: readonly string[];
}

const ALIASES: ReadonlyMap<string, string> = new Map(Object.entries({ ...SPEC_TYPES, ...VALUE_TYPES }));

/** `envoy.filters.http.lua` for `envoy.extensions.filters.http.lua.v3.Lua`. */
const extensionOf = (name: string): string | undefined =>
  /^envoy\.extensions\.(.+)\.v3\w*\.\w+$/.exec(name)?.[1]?.replace(/^/, 'envoy.');

/** Today's Envoy API before the rest, whole messages before nested ones, and HTTP filters before other extensions. */
function rank(name: string): number {
  const isOld = /^envoy\..*\.v[12]/.test(name) || !/^(envoy|istio)\./.test(name);
  const isNested = /\.[A-Z]\w*\./.test(name);
  const isCentral = /^envoy\.(config\.(listener|route|cluster|endpoint|core)|extensions\.filters\.http)\./.test(name);
  return 4 * Number(isOld) + 2 * Number(isNested) + Number(!isCentral);
}

const allNames = (): string[] =>
  unique([envoySchema, istioSchema].flatMap((schema) => [...schema.messageNames(), ...schema.enumNames()]));

function candidates(text: string, names: readonly string[]): string[] {
  const wanted = looseSpelling(text);
  const readings = [
    () => names.filter((name) => name === (ALIASES.get(text) ?? text)),
    () => names.filter((name) => `.${looseSpelling(name)}`.endsWith(`.${wanted}`)),
    () => names.filter((name) => looseSpelling(extensionOf(name)?.replace(/^/, '.') ?? '').endsWith(`.${wanted}`)),
  ];
  const found = readings.map((read) => read()).find((each) => each.length) ?? [];
  // Of an extension's messages, its configuration is named most like it.
  const isNamesake = (name: string): number => Number(looseSpelling(lastPart(name)) === looseSpelling(lastPart(text)));
  const isUsed = (name: string): number => Number(found.some((other) => usesType(other, name)));
  return found.sort(
    (a, b) =>
      rank(a) - rank(b) ||
      isNamesake(b) - isNamesake(a) ||
      isUsed(a) - isUsed(b) ||
      a.length - b.length ||
      compareText(a, b),
  );
}

const usesType = (user: string, name: string): boolean =>
  user !== name && (envoySchema.find(user)?.fields.some(({ type }) => type === name) ?? false);

const schemaOf = (name: string): Schema => (envoySchema.has(name) ? envoySchema : istioSchema);

/** Goes down from a type through the fields that `steps` names. */
function descend(schema: Schema, start: string, steps: readonly string[]): string {
  return steps.reduce((name, step) => {
    const fields = schema.find(name)?.fields ?? [];
    const field = fields.find((each) => looseSpelling(each.name) === looseSpelling(step));
    if (field && field.kind !== 'scalar') return field.type;
    if (field) throw new GlassmeshError('unknown-type', `${step} of ${name} is a plain ${field.type}, with no fields`);
    const names = fields.map((each) => each.name);
    const meant = nearest(step, names);
    throw new GlassmeshError('unknown-type', `${name} has no field "${step}"`, {
      help: meant ? `did you mean ${meant}?` : `it has ${listValues(names) || 'none'}`,
    });
  }, start);
}

function notFound(text: string, names: readonly string[]): GlassmeshError {
  const current = names.filter((name) => rank(name) < 4);
  const words = [...ALIASES.keys(), ...current.map(lastPart), ...current.flatMap((name) => extensionOf(name) ?? [])];
  const meant = nearest(text, [...current, ...words]) ?? nearest(lastPart(text), words);
  const similar = meant
    ? candidates(meant, names)
    : current.filter((name) => looseSpelling(name).includes(looseSpelling(text)));
  return new GlassmeshError('unknown-type', `neither Envoy nor Istio has a type "${text}"`, {
    help: similar.length
      ? `did you mean ${listValues(similar.sort((a, b) => rank(a) - rank(b)))}?`
      : 'give a full name, its last words, a kind, an applyTo or the name of a filter',
  });
}

/** The type that people mean by a type URL, a full or short name, a kind, an `applyTo` or a filter's name, and then fields. */
export function findType(written: string): FoundType {
  const names = allNames();
  const steps = typeNameOf(written).slice(0, 500).split('.');
  for (let count = steps.length; count > 0; count--) {
    const [first, ...others] = candidates(steps.slice(0, count).join('.'), names);
    if (!first) continue;
    const schema = schemaOf(first);
    const fields = steps.slice(count);
    // An Istio kind's type is its spec.
    const inSpec = fields[0] === 'spec' && schema === istioSchema ? fields.slice(1) : fields;
    return { schema, name: descend(schema, first, inSpec), others: fields.length ? [] : others };
  }
  throw notFound(steps.join('.'), names);
}
