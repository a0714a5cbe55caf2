import { isObject } from '../../envoy/json.ts';
import type { Shape } from '../shape.ts';

const inCamelCase = (name: string): string => name.replace(/_([a-z\d])/g, (_, letter: string) => letter.toUpperCase());

/** Early Istio read its objects as protobuf's JSON, in which `http_fault` is `httpFault`. A map's keys stay as they are. */
export function respelt({ items, properties }: Shape, value: unknown): unknown {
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
