import { compareText, groupBy, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Diagnostic, ObjectId, Severity } from '../../base/diagnostic.ts';
import { findingKey } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { Compiler } from '../../compile/compiler.ts';
import { ingressProblems } from '../../lower/ingress/problems.ts';
import { objects } from '../../mesh/objects.ts';
import type { Kind } from '../../resources/kinds.ts';
import { quote } from '../../resources/report.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { isAllowed, unknownAllowances } from './allowances.ts';
import { withoutSecrets } from './redact.ts';
import { RULES } from './rules.ts';
import { STAGE_CODES } from './stage-codes.ts';
import { type AnalyzeOptions, runsOf, type Survey } from './survey.ts';
import { viewsOf } from './views.ts';

/** What the source of the objects knows. */
export interface Source {
  diagnostics(): readonly Diagnostic[];
  locate(diagnostic: Diagnostic): Diagnostic;
}

/** The gravest first. */
export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'info'];

function asVersion(identities: readonly ProxyIdentity[], version: string | undefined): readonly ProxyIdentity[] {
  if (version === undefined) return identities;
  const [, minor, rest] = /^v?(\d+\.\d+)(\.\d+\S*)?$/.exec(version) ?? [];
  if (!minor) {
    throw new GlassmeshError('bad-option', `--proxy-version ${quote(version)} is not a version of Istio`, {
      help: 'write it as 1.30 or 1.30.2',
    });
  }
  return identities.map((each) => ({ ...each, metadata: { ...each.metadata, ISTIO_VERSION: minor + (rest ?? '.0') } }));
}

/** Compiles one proxy of each view. */
export function surveyMesh(
  compiler: Compiler,
  identities: readonly ProxyIdentity[],
  source: Source,
  options: AnalyzeOptions = {},
): Survey {
  const { db } = compiler;
  const views = viewsOf(db, asVersion(identities, options.proxyVersion));
  const compiled = [
    ...views.map(({ identity }) => compiler.compile(identity)),
    // Only a connected proxy knows what its Envoy rejected.
    ...compiler.watched().map((each) => each.compiled),
  ];
  const ofCompiling = uniqueBy(
    [...compiled.flatMap(({ diagnostics }) => diagnostics), ...ingressProblems(db)],
    findingKey,
  );
  const proxies = views.flatMap((view) => view.proxies);
  const diagnostics = [...source.diagnostics(), ...ofCompiling];
  return { db, options, identities, proxies, views, runs: runsOf(db, views), diagnostics };
}

/** Gives a diagnostic of the earlier stages its patch's number and a fix, as a rule's finding has them. */
function completed(diagnostic: Diagnostic): Diagnostic {
  const { code, object, message, help = STAGE_CODES[code]?.help, path: [, list, index] = [] } = diagnostic;
  const isPatch = list === 'configPatches' && index !== undefined;
  return {
    ...diagnostic,
    help,
    message: isPatch ? message.replace(` ${object} `, () => ` patch ${index} of ${object} `) : message,
  };
}

/** Nobody can edit such an object. The rules for Ingresses and for early Istio say the same in their terms. */
function isLowered(db: Database, id: ObjectId): boolean {
  return objects(id.slice(0, id.indexOf('/')) as Kind).get(db, id)?.loweredFrom !== undefined;
}

/** The findings of the rules, and those of reading and compiling that no rule tells better. Not located. */
export function runRules(survey: Survey): Diagnostic[] {
  const all = RULES.flatMap((rule) =>
    [...rule.check(survey)]
      .filter(({ object }) => !isLowered(survey.db, object))
      .map((finding) => ({ code: rule.code, severity: rule.severity, ...finding })),
  );
  const findings = uniqueBy(all, ({ object, cause, code, path }) => `${object} ${cause ?? `${code} ${path}`}`);
  const reported = findings.filter((each) => each.severity === 'error' || !isAllowed(survey.db, each.code, each));
  const byObject = groupBy(findings, ({ object }): string | undefined => object);
  return [
    ...survey.diagnostics
      .filter((each) => !byObject.get(each.object)?.some(({ replaces }) => replaces?.(each)))
      .map(completed),
    ...unknownAllowances(
      survey.db,
      RULES.map(({ code }) => code),
    ),
    ...reported.map(({ cause: _cause, replaces: _replaces, ...diagnostic }) => diagnostic),
  ];
}

/** Located, free of credentials, and in the order of the files. */
export function inReadingOrder(diagnostics: readonly Diagnostic[], source: Source): Diagnostic[] {
  return diagnostics
    .map((each) => withoutSecrets(source.locate(each)))
    .sort((a, b) => compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0));
}

/** All that is wrong or doubtful in a mesh. */
export function analyze(
  compiler: Compiler,
  identities: readonly ProxyIdentity[],
  source: Source,
  options?: AnalyzeOptions,
): Diagnostic[] {
  return inReadingOrder(runRules(surveyMesh(compiler, identities, source, options)), source);
}
