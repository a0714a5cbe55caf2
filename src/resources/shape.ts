import { type Fields, isObject } from '../envoy/json.ts';
import { nearest } from './nearest.ts';
import { quote, type Report } from './report.ts';
import { checkConstraints } from './shape-constraints.ts';

/** The part of OpenAPI that CRDs use, and a few words of our own for Kubernetes' built-in kinds. */
export interface Shape {
  readonly type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean';
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly additionalProperties?: Shape;
  readonly items?: Shape;
  readonly required?: readonly string[];
  readonly default?: unknown;
  readonly enum?: readonly string[];
  readonly format?: string;
  readonly pattern?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly oneOf?: readonly Shape[];
  readonly allOf?: readonly Shape[];
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-validations'?: readonly { readonly rule: string; readonly message: string }[];
  /** Fields that exist, but that the mesh does not read. They are dropped. */
  readonly unread?: ReadonlySet<string> | 'all others';
  /** The `default` of each property that has one. */
  readonly defaults?: Fields;
  /** Says what is wrong with a string. */
  readonly syntax?: (text: string) => string | undefined;
  /** The same, for the keys of a map. */
  readonly keySyntax?: (key: string) => string | undefined;
  /** Text that YAML may have read as a number or a boolean. */
  readonly isExpression?: boolean;
  /** The value must not appear in a message. */
  readonly secret?: boolean;
}

const TYPES = {
  object: { name: 'a mapping', fits: isObject },
  array: { name: 'a list', fits: Array.isArray },
  string: { name: 'a string', fits: (value: unknown) => typeof value === 'string' },
  integer: { name: 'a whole number', fits: Number.isInteger },
  number: { name: 'a number', fits: (value: unknown) => typeof value === 'number' },
  boolean: { name: 'true or false', fits: (value: unknown) => typeof value === 'boolean' },
  either: {
    name: 'a whole number or a string',
    fits: (value: unknown) => typeof value === 'string' || Number.isInteger(value),
  },
};

/**
 * Does to a value what the API server does: drops nulls, applies defaults, and reports what does not fit.
 * The result lacks unknown fields and those of the wrong type.
 */
export function conform(shape: Shape, value: unknown, report: Report): unknown {
  const type = shape['x-kubernetes-int-or-string'] ? TYPES.either : shape.type && TYPES[shape.type];
  if (type && !type.fits(value)) {
    const found = `must be ${type.name}, but is ${describe(value, shape.secret)}`;
    report.error(found, { code: 'wrong-type', help: adviseOnType(shape, value) });
    return undefined;
  }
  const before = report.diagnostics.length;
  const { items } = shape;
  let result = value;
  if (items && Array.isArray(value)) {
    result = value
      .map((item, at) => conform(items, item ?? items.default ?? null, report.at(at)))
      .filter((item) => item !== undefined);
  } else if (isObject(value) && !shape['x-kubernetes-preserve-unknown-fields']) {
    result = conformFields(shape, value, report);
  }
  // What was left out for one error would cause others.
  if (report.diagnostics.length === before) checkConstraints(shape, result, report);
  return result;
}

function conformFields(shape: Shape, fields: Fields, report: Report): Fields {
  const { properties = {}, additionalProperties, unread, keySyntax } = shape;
  const result: Record<string, unknown> = {};
  for (const name in fields) {
    const inner = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    if (!inner) {
      if (unread !== 'all others' && !unread?.has(name)) reportUnknown(shape, name, report);
      continue;
    }
    if (keySyntax) report.at(name).check(keySyntax(name));
    const value = inner.default === undefined ? (fields[name] ?? undefined) : orDefault(fields[name], inner);
    if (value !== undefined && name !== '__proto__') result[name] = conform(inner, value, report.at(name));
  }
  return shape.defaults ? { ...shape.defaults, ...result } : result;
}

const orDefault = (value: unknown, shape: Shape): unknown => (value === null || value === '' ? shape.default : value);

function reportUnknown({ properties = {}, unread }: Shape, name: string, report: Report): void {
  const known = Object.keys(properties);
  const meant = nearest(name, typeof unread === 'object' ? [...known, ...unread] : known);
  const holder = known.find((key) =>
    Object.hasOwn((properties[key]?.items ?? properties[key])?.properties ?? {}, name),
  );
  let help = known.length ? `the fields here include ${known.join(', ')}` : undefined;
  if (holder) help = `"${name}" is a field of "${holder}"; check its indentation`;
  else if (meant) help = `did you mean "${meant}"?`;
  report.at(name).error('is not a known field', { code: 'unknown-field', help });
}

function describe(value: unknown, secret = false): string {
  if (value === null) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return secret ? `a ${typeof value}` : `the ${typeof value} ${quote(value)}`;
}

function adviseOnType({ type }: Shape, value: unknown): string | undefined {
  if (type === 'array') return 'start each item with "- "';
  if (type === 'object') return Array.isArray(value) ? 'remove the "- "' : undefined;
  if (type === 'string') return typeof value === 'object' ? undefined : 'put it in quotes';
  return typeof value === 'string' && /^(-?[\d.]+|true|false)$/.test(value) ? 'remove the quotes' : undefined;
}
