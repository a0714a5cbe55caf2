import { compareText, groupBy } from '../../base/collections.ts';
import { type Diagnostic, formatPath } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { isObject } from '../../envoy/json.ts';
import { parseJsonFile } from '../../resources/json-file.ts';

/** A finding without its line and its wording, so that it stays the same while files and releases move on. */
interface Entry {
  readonly code: string;
  readonly severity: string;
  readonly object?: string;
  readonly field?: string;
}

/** The findings that a team has accepted for now. */
export interface Baseline {
  readonly version: 1;
  readonly findings: readonly Entry[];
}

const entryOf = ({ code, severity, object, path }: Diagnostic): Entry => ({
  code,
  severity,
  object,
  field: path && formatPath(path),
});

const keyOf = ({ code, severity, object = '', field = '' }: Entry): string => `${object} ${field} ${code} ${severity}`;

export const fingerprintOf = (finding: Diagnostic): string => keyOf(entryOf(finding));

export function baselineOf(findings: readonly Diagnostic[]): Baseline {
  return { version: 1, findings: findings.map(entryOf).sort((a, b) => compareText(keyOf(a), keyOf(b))) };
}

/** Each entry excuses one finding. */
export function newFindings(findings: readonly Diagnostic[], baseline: Baseline): Diagnostic[] {
  const excuses = groupBy(baseline.findings, keyOf);
  return findings.filter((finding) => !excuses.get(fingerprintOf(finding))?.pop());
}

export function parseBaseline(text: string, file: string): Baseline {
  const help = `write it again with --write-baseline ${file}`;
  const refuse = (why: string): GlassmeshError =>
    new GlassmeshError('bad-baseline', `the baseline ${file} ${why}`, { help });
  const json = parseJsonFile(text, { file, noun: 'the baseline', code: 'bad-baseline', help });
  const { version, findings } = isObject(json) ? json : { version: undefined, findings: undefined };
  if (typeof version === 'number' && version > 1)
    throw refuse(`has version ${version}, from a later release of glassmesh`);
  const isEntry = (entry: unknown): boolean =>
    isObject(entry) && Object.values(entry).every((each) => typeof each === 'string');
  if (version !== 1 || !Array.isArray(findings) || !findings.every(isEntry)) throw refuse('is not a list of findings');
  return { version, findings };
}
