// The words in which the format of a test file is written. One shape both checks a file and makes the JSON Schema.
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { RE2JS } from 're2js';
import { type Fields, isObject } from '../../envoy/json.ts';
import type { Report } from '../../resources/report.ts';
import type { Shape } from '../../resources/shape.ts';
import { mustBe } from '../../resources/syntax.ts';
import { toMilliseconds } from './units.ts';

type JsonType = NonNullable<Shape['type']>;

export interface TestShape extends Shape {
  readonly description?: string;
  readonly properties?: Readonly<Record<string, TestShape>>;
  readonly additionalProperties?: TestShape;
  readonly items?: TestShape;
  /** In place of `type`, where there is a choice. */
  readonly types?: readonly JsonType[];
  /** What holds among the fields of a mapping. */
  readonly rule?: (fields: never, report: Report) => void;
}

const LONGEST_MS = 3_600_000;
export const SCALARS: readonly JsonType[] = ['string', 'number', 'boolean'];

export const text = (description: string, more?: TestShape): TestShape => ({ type: 'string', description, ...more });
export const name = (description: string): TestShape => text(description, { minLength: 1 });
export const flag = (description: string): TestShape => ({ type: 'boolean', description });
export const anything = (description: string): TestShape => ({
  description,
  'x-kubernetes-preserve-unknown-fields': true,
});

export const whole = (description: string, minimum: number, maximum?: number): TestShape => ({
  type: 'integer',
  description,
  minimum,
  maximum,
});

export const list = (description: string, items: TestShape): TestShape => ({
  type: 'array',
  description,
  items,
  minItems: 1,
});

export const mapping = (description: string, properties: Record<string, TestShape>, more?: TestShape): TestShape => ({
  type: 'object',
  description,
  properties,
  minProperties: 1,
  ...more,
});

/** A mapping that may also be written as a plain value, or as a list. */
export const orElse = (shape: TestShape, ...types: JsonType[]): TestShape => ({
  ...shape,
  type: undefined,
  types: [...types, 'object'],
});

export const duration = (description: string): TestShape =>
  text(description, {
    syntax: (value) =>
      toMilliseconds(value) >= 0 && toMilliseconds(value) <= LONGEST_MS
        ? undefined
        : mustBe(value, 'a duration up to 1h, such as 500ms or 2s'),
  });

function complaintOf(check: () => unknown, complaint: (error: Error) => string): string | undefined {
  try {
    return void check();
  } catch (error) {
    return complaint(error as Error);
  }
}

export const regex = text('An RE2 expression that matches somewhere in it', {
  syntax: (value) =>
    complaintOf(
      () => RE2JS.compile(value),
      ({ message }) => `is not valid RE2: ${message}`,
    ),
});

export const headerMap = (description: string, values: TestShape): TestShape => ({
  type: 'object',
  description,
  minProperties: 1,
  keySyntax: (key) =>
    complaintOf(
      () => validateHeaderName(key),
      () => "is not a header's name",
    ),
  additionalProperties: values,
});

export const headerValue: TestShape = {
  types: SCALARS,
  syntax: (value) =>
    complaintOf(
      () => validateHeaderValue('name', value),
      () => 'has a character that no header can carry',
    ),
};

const TYPE_NAMES = {
  string: 'a string',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
};

const hasType = (value: unknown, type: JsonType): boolean =>
  type === 'integer' ? Number.isInteger(value) : type === (Array.isArray(value) ? 'array' : typeof value);

/** What `conform` lets pass. It drops an empty field, which here would be a check that is never made. */
export function checkStrictly(shape: TestShape, value: unknown, report: Report): void {
  const before = report.diagnostics.length;
  if (shape['x-kubernetes-preserve-unknown-fields']) return;
  if (value === null)
    return void report.error('is empty', {
      help: shape.properties?.absent && 'if it must not be there, write { absent: true }',
    });
  if (shape.types && !shape.types.some((type) => hasType(value, type)))
    return void report.error(`must be ${shape.types.map((type) => TYPE_NAMES[type]).join(', or ')}`, {
      code: 'wrong-type',
    });
  if (Array.isArray(value))
    for (const [at, item] of value.entries()) checkStrictly(shape.items ?? {}, item, report.at(at));
  if (!isObject(value)) return;
  for (const [key, inner] of Object.entries(value))
    checkStrictly(shape.additionalProperties ?? shape.properties?.[key] ?? {}, inner, report.at(key));
  if (report.diagnostics.length === before) shape.rule?.(value as never, report);
}

export function toJsonSchema(shape: TestShape): Fields {
  const { type, types, properties, additionalProperties, items, description, required } = shape;
  const { minimum, maximum, minLength, minItems, minProperties } = shape;
  return {
    description,
    type: type ?? types,
    enum: shape.enum,
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, toJsonSchema(inner)])),
    additionalProperties: additionalProperties ? toJsonSchema(additionalProperties) : properties && false,
    items: items && toJsonSchema(items),
    ...{ required, minimum, maximum, minLength, minItems, minProperties },
  };
}
