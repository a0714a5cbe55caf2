import { byText } from '../base/cached.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { holds } from './cel.ts';
import { nearest } from './nearest.ts';
import { quote, type Report } from './report.ts';
import type { Shape } from './shape.ts';
import { base64 } from './syntax.ts';

const INT32 = 2 ** 31;

const crdPattern = byText((pattern) => new RegExp(pattern));

/** Checks all that a shape asks of a value besides its type. */
export function checkConstraints(shape: Shape, value: unknown, report: Report): void {
  const before = report.diagnostics.length;
  if (typeof value === 'string') checkText(shape, value, report);
  else if (typeof value === 'number') checkNumber(shape, value, report);
  else if (Array.isArray(value)) checkList(shape, value, report);
  else if (isObject(value)) checkFields(shape, value, report);
  const rules = shape['x-kubernetes-validations'];
  if (!rules || report.diagnostics.length > before) return;
  for (const { rule, message } of rules) {
    if (holds(rule, value)) continue;
    const subject = typeof value === 'object' ? 'is not valid' : `cannot be ${quote(value)}`;
    report.error(`${subject}: ${message}`);
  }
}

function checkSize(size: number, unit: string, report: Report, least = 0, most = Number.POSITIVE_INFINITY): void {
  if (size < least) report.error(least === 1 ? 'must not be empty' : `must have at least ${least} ${unit}`);
  if (size > most) report.error(`has ${size} ${unit}, and may have at most ${most}`);
}

const countCharacters = (text: string): number => text.replace(/[\u{10000}-\u{10ffff}]/gu, '.').length;

function checkText(shape: Shape, text: string, report: Report): void {
  if (shape.enum && !shape.enum.includes(text)) {
    const meant = nearest(text, shape.enum);
    const help = meant && `did you mean "${meant}"?`;
    report.error(`is ${quote(text)}, but must be one of ${shape.enum.join(', ')}`, { help });
  }
  if (shape.minLength || shape.maxLength)
    checkSize(countCharacters(text), 'characters', report, shape.minLength, shape.maxLength);
  if (shape.pattern && !crdPattern(shape.pattern).test(text)) {
    report.error(`is ${quote(text)}, but must match ${shape.pattern}`);
  }
  if (shape.format === 'byte') report.check(base64(text));
  if (shape.syntax) report.check(shape.syntax(text));
}

function checkNumber({ format, minimum, maximum }: Shape, value: number, report: Report): void {
  const least = minimum ?? (format === 'int32' ? -INT32 : undefined);
  const most = maximum ?? (format === 'int32' ? INT32 - 1 : undefined);
  if (least !== undefined && value < least) report.error(`is ${value}, but must be at least ${least}`);
  if (most !== undefined && value > most) report.error(`is ${value}, but must be at most ${most}`);
}

function checkList(shape: Shape, items: readonly Fields[], report: Report): void {
  checkSize(items.length, 'items', report, shape.minItems, shape.maxItems);
  const keys = shape['x-kubernetes-list-map-keys'];
  if (!keys || items.length < 2) return;
  const seen = new Set<string>();
  items.forEach((item, at) => {
    const key = keys.map((name) => JSON.stringify(item[name] || undefined)).join(' and ');
    if (key && seen.has(key)) report.at(at).error(`has the same ${keys.join(' and ')} as an earlier item: ${key}`);
    seen.add(key);
  });
}

function checkFields(shape: Shape, fields: Fields, report: Report): void {
  const { required, minProperties, maxProperties, oneOf, allOf } = shape;
  for (const name of required ?? []) {
    if (fields[name] === undefined) report.missing(name);
  }
  if (minProperties || maxProperties)
    checkSize(Object.keys(fields).length, 'entries', report, minProperties, maxProperties);
  for (const part of allOf ?? []) checkFields(part, fields, report);
  // Istio's CRDs use oneOf only for a protobuf oneof: one choice for each of its fields, and one for none.
  const set = oneOf?.flatMap((choice) => choice.required ?? []).filter((name) => fields[name] !== undefined);
  if (set && set.length > 1) report.error(`may have only one of ${set.join(' and ')}`, { code: 'conflicting-fields' });
}
