// Findings end up in CI logs and code reviews, and a filter's value may hold a credential.
import type { Diagnostic, FieldPath } from '../../base/diagnostic.ts';
import { isSecretName, REDACTED, redactText } from '../../envoy/redact.ts';

/** Text on one line cannot show whose value it is: the header's name may be on the line above. */
const FREE_TEXT = /\b(value|inline_?(string|bytes|code)|exact)["']?\s*:\s*[^\s|>{[]/i;
const FREE_FIELD = /^(value|inline.*|exact.*)$|metadata/i;
const LONGEST_SHOWN = 80;

/** A field's value for a message. Text is shown only where the field cannot hold a credential. */
export function showValue(path: FieldPath, value: unknown): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a message';
  const isFree = path.map(String).some((step) => FREE_FIELD.test(step) || isSecretName(step));
  return typeof value === 'string' && (isFree || value.length > LONGEST_SHOWN) ? 'a text' : JSON.stringify(value);
}

const mayHoldSecret = (line: string): boolean =>
  FREE_TEXT.test(line) || redactText(line) !== line || line.split(/[^\w-]+/).some(isSecretName);

export function withoutSecrets(diagnostic: Diagnostic): Diagnostic {
  const { message, note, help, excerpt = '' } = diagnostic;
  return {
    ...diagnostic,
    // The Lua parser quotes the text at which it stopped.
    message: redactText(message.replace(/(?<=near '|unexpected string ')["'[].*/, `${REDACTED}'`)),
    note: note && redactText(note),
    help: help && redactText(help),
    ...(mayHoldSecret(excerpt) && { excerpt: undefined, length: undefined }),
  };
}
