import { constructFromEvents, YAMLException } from 'js-yaml';
import { GlassmeshError } from '../base/error.ts';
import { type Fields, parseJsonObject } from '../envoy/json.ts';
import { countOf } from './documents.ts';
import { jsonExcess } from './json-size.ts';
import { inMebibytes, LIMITS } from './limits.ts';
import { checkAliases, type Parsed, parseLeniently, placeOf } from './yaml-events.ts';
import { explainSyntaxError, findLookalikes, type TextProblem } from './yaml-problems.ts';
import { KUBERNETES_YAML } from './yaml-schema.ts';

/** A document with an error among its problems has no value. */
export interface YamlResult {
  readonly value?: unknown;
  readonly problems: readonly TextProblem[];
  /** What its aliases add, in nodes and characters. */
  readonly expansion?: number;
  readonly rereading?: number;
}

/** Reads one YAML or JSON document as Kubernetes does. */
export function readYaml(text: string): YamlResult {
  if (text.length > LIMITS.documentLength) return readLongJson(text);
  const json = readCleanJson(text);
  if (json) return { value: json, problems: [] };
  try {
    const parsed = parseLeniently(text);
    const expansion = text.includes('*') ? checkAliases(parsed) : 0;
    const { value, problems } = construct(text, parsed);
    return { value, problems: [...problems, ...findLookalikes(text, parsed)], expansion, rereading: parsed.rereading };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return { problems: [explainSyntaxError(text, error)] };
  }
}

/** The value of YAML that is held in a string, such as an annotation. */
export function parseYaml(text: string): unknown {
  const { value, problems } = readYaml(text);
  const error = problems.find(({ severity }) => severity === 'error');
  if (error) throw new GlassmeshError(error.code, `${error.message} (line ${error.line + 1})`, { help: error.help });
  return value;
}

function construct(text: string, { source, events }: Parsed): YamlResult {
  const build = (lastKeyWins: boolean): unknown[] =>
    constructFromEvents(events, { source, schema: KUBERNETES_YAML, json: lastKeyWins });
  try {
    const [value, next] = build(false);
    if (!next) return { value, problems: [] };
    const message = 'as with kubectl, what follows the end of the first document here is ignored';
    const end = placeOf(text, text, Math.max(0, text.search(/^\.\.\./m)));
    return {
      value,
      problems: [
        { code: 'missing-separator', severity: 'warning', message, help: 'put --- between documents', ...end },
      ],
    };
  } catch (error) {
    if (!(error instanceof YAMLException) || error.reason !== 'duplicated mapping key') throw error;
    const duplicate: TextProblem = {
      code: 'duplicate-key',
      severity: 'warning',
      message: 'this key is a duplicate; as with kubectl, its value replaces the earlier one',
      help: 'remove one of the two, or put --- between two objects',
      ...placeOf(text, source, error.mark?.position ?? 0),
    };
    return { value: build(true)[0], problems: [duplicate] };
  }
}

const startsAsJson = (text: string): boolean => /^\s*\{\s*"/.test(text);

/** A faster way for clean JSON. Whatever needs a message, such as a duplicate key, is left to the YAML parser. */
function readCleanJson(text: string): Fields | undefined {
  const value = startsAsJson(text) ? parseJsonObject(text) : undefined;
  return value && countKeys(value, 1) === countOf('":', text) - countOf('\\":', text) ? value : undefined;
}

/** Only JSON may be longer than a document's limit. */
function readLongJson(text: string): YamlResult {
  const isJson = startsAsJson(text);
  const excess = isJson ? jsonExcess(text) : undefined;
  const value = isJson && !excess ? parseJsonObject(text) : undefined;
  if (value) return { value, problems: [] };
  const why = excess ?? `is past the limit of ${inMebibytes(LIMITS.documentLength)}, and is not valid JSON`;
  return {
    problems: [{ code: 'input-limit', severity: 'error', message: `this document ${why}`, line: 0, column: 0 }],
  };
}

/** NaN if the value is nested too deeply. */
function countKeys(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > LIMITS.nesting) return Number.NaN;
  const children = Array.isArray(value) ? value : Object.values(value);
  let count = children === value ? 0 : children.length;
  for (const child of children) count += countKeys(child, depth + 1);
  return count;
}
