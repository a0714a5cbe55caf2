import type { FieldPath } from '../../base/diagnostic.ts';
import { partMiss, show, textMiss } from './matchers.ts';
import type { MessageSpec } from './spec.ts';

/** A failure that is not placed yet. Finding a line is too slow to do for each of many answers. */
export interface Miss {
  readonly path: FieldPath;
  readonly message: string;
  readonly note?: string;
}

export interface Message {
  readonly headers: ReadonlyMap<string, readonly string[]>;
  readonly body: Buffer;
}

function jsonMiss(wanted: unknown, body: string): string | undefined {
  try {
    return partMiss(wanted, JSON.parse(body));
  } catch {
    return `is not JSON: ${show(body)}`;
  }
}

/** `owner` ends "the body of": `the answer`. */
export function* checkMessage(spec: MessageSpec, { headers, body }: Message, owner: string): Generator<Miss> {
  for (const [name, wanted] of Object.entries(spec.headers ?? {})) {
    const values = headers.get(name.toLowerCase());
    const miss = textMiss(wanted, values?.join(', '), name);
    const note =
      values && values.length > 1
        ? `it came ${values.length} times, so more than one filter or route adds it`
        : undefined;
    if (miss) yield { path: ['headers', name], message: `the header ${name} of ${owner} ${miss}`, note };
  }
  const isAbsent = typeof spec.body === 'object' && spec.body.absent !== undefined && !body.length;
  const misses = {
    body: spec.body !== undefined && textMiss(spec.body, isAbsent ? undefined : body.toString()),
    bodyBase64: spec.bodyBase64 !== undefined && textMiss(spec.bodyBase64, body.toString('base64')),
    json: spec.json !== undefined && jsonMiss(spec.json, body.toString()),
  };
  for (const [key, miss] of Object.entries(misses))
    if (miss) yield { path: [key], message: `the body of ${owner} ${miss}` };
}
