import { isObject } from '../../envoy/json.ts';
import type { Shape } from '../shape.ts';

const inCamelCase = (name: string): string => name.replace(/_([a-z\d])/g, (_, letter: string) => letter.toUpperCase());

/**
 * Early Istio read its objects as protobuf's JSON, in which `http_fault` is `httpFault`, and a whole number may be in
 * quotes. A map's keys stay as they are.
 */
export function respelt(shape: Shape, value: unknown): unknown {
  const { items, properties, additionalProperties: entries } = shape;
  if (shape.isExpression && (typeof value === 'number' || typeof value === 'boolean')) return String(value);
  if (shape.type === 'integer' && typeof value === 'string' && /^\d+$/.test(value)) return Number(value);
  if (entries && isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, respelt(entries, inner)]));
  if (items && Array.isArray(value)) return value.map((item) => respelt(items, item));
  if (!properties || !isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([written, inner]) => {
      const name = inCamelCase(written);
      // With both spellings there, the second is reported as unknown.
      const isKnown = Object.hasOwn(properties, name) && (name === written || !Object.hasOwn(value, name));
      return isKnown ? [name, respelt(properties[name] as Shape, inner)] : [written, inner];
    }),
  );
}
