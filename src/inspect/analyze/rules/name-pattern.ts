import { RE2JS } from 're2js';
import { GlassmeshError } from '../../../base/error.ts';
import { objects } from '../../../mesh/objects.ts';
import { type IstioKind, idOf, isIstioKind, SPEC_TYPES } from '../../../resources/kinds.ts';
import { quote } from '../../../resources/report.ts';
import type { Rule } from '../rule.ts';

function parsePattern(text: string): { kind: IstioKind; source: string; regex: RE2JS } {
  const [, kind = 'EnvoyFilter', source = ''] = /^(?:([A-Z]\w*)=)?(.*)$/s.exec(text) ?? [];
  const refuse = (why: string, help: string): GlassmeshError =>
    new GlassmeshError('bad-option', `--name-pattern ${quote(text)} ${why}`, { help });
  if (!isIstioKind(kind))
    throw refuse(`names the unknown kind ${kind}`, `the kinds are ${Object.keys(SPEC_TYPES).join(', ')}`);
  try {
    return { kind, source, regex: RE2JS.compile(source) };
  } catch (error) {
    throw refuse(`is not a regex: ${(error as Error).message}`, "write it in RE2's syntax");
  }
}

export const namePattern: Rule = {
  code: 'name-pattern',
  severity: 'info',
  explanation: `An object's name falls outside the pattern that was given with --name-pattern. The pattern is an RE2 regex
    for the whole name. It is for EnvoyFilters, or for another Istio kind when written KIND=REGEX.`,
  *check({ db, options }) {
    for (const { kind, source, regex } of (options.namePatterns ?? []).map(parsePattern)) {
      for (const resource of objects(kind).all(db)) {
        if (regex.matches(resource.metadata.name)) continue;
        yield {
          object: idOf(resource),
          path: ['metadata', 'name'],
          message: `the name "${resource.metadata.name}" falls outside the pattern for ${kind}s, ${source}`,
          help: 'rename the object; that makes it newer, so check what depends on its age',
        };
      }
    }
  },
};
