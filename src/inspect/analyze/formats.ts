// Findings for programs.
import { unique } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { fingerprintOf } from './baseline.ts';
import { explainCode } from './codes.ts';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

const fullMessage = ({ message, note }: Diagnostic): string => (note ? `${message}; ${note}` : message);

/** Every row has every key but `source`. */
export function toRows(findings: readonly Diagnostic[]): object[] {
  return findings.map((finding) => {
    const { code, severity, help = '', object = null, file = null, line = null, column = null, source } = finding;
    return { code, severity, message: fullMessage(finding), help, object, file, line, column, source };
  });
}

/** SARIF 2.1.0, as code scanning takes it. `uriOf` gives a file's URI reference. */
export function toSarif(findings: readonly Diagnostic[], version: string, uriOf: (file: string) => string): object {
  const codes = unique(findings.map(({ code }) => code));
  const rules = codes.map((id) => {
    const text = explainCode(id) ?? id;
    return { id, shortDescription: { text: text.split(/(?<=\.) /, 1)[0] }, fullDescription: { text }, help: { text } };
  });
  const results = findings.map((finding) => {
    const { code, severity, help, object, file, line, column, source } = finding;
    const physicalLocation = file && {
      artifactLocation: { uri: uriOf(file) },
      region: line && { startLine: line, startColumn: column },
    };
    const logicalLocations = object && [{ fullyQualifiedName: object, kind: 'resource' }];
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: LEVELS[severity],
      message: { text: help ? `${fullMessage(finding)}\nhelp: ${help}` : fullMessage(finding) },
      locations: file || object ? [{ physicalLocation, logicalLocations }] : [],
      properties: source && { source },
      partialFingerprints: { 'glassmesh/v1': fingerprintOf(finding) },
    };
  });
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'glassmesh', version, rules } }, results }],
  };
}
