import { Annotations } from '../../../lower/ingress/annotations.ts';
import { annotationLayer } from '../../../lower/ingress/classes.ts';
import { isRegex } from '../../../lower/ingress/formats.ts';
import { readRewrite, rewriting } from '../../../lower/ingress/nginx/rewrite.ts';
import { regexOf } from '../../../lower/ingress/path-match.ts';
import { targetOf } from '../../../mesh/objects.ts';
import { quote } from '../../../resources/report.ts';
import { looksLikePattern, type ServedPath, servedPaths } from '../ingresses.ts';
import type { Rule } from '../rule.ts';

/** The rule that does what ingress-nginx would. */
function equivalentRule({ ingress, match }: ServedPath, written: string): string {
  const rewrite = readRewrite(new Annotations('nginx', [annotationLayer(ingress)]));
  const rule = {
    match: [{ uri: { regex: regexOf({ ...match, type: 'regex', text: written }) } }],
    rewrite: rewrite && rewriting(rewrite, written).rewrite,
  };
  return `use a VirtualService with this rule, which \`glassmesh migrate\` writes: ${JSON.stringify(rule)}`;
}

function helpFor(path: ServedPath, written: string, hasAnnotations: boolean): string {
  const stem = /^([^*+?()[\]{}|^$\\]*)\/\.?\*$/.exec(written)?.[1];
  if (stem !== undefined) return `write path: ${stem || '/'} with pathType: Prefix, which takes all below it`;
  if (!isRegex(written)) return 'write a plain path, with pathType: Prefix';
  if (!hasAnnotations) return equivalentRule(path, written);
  return path.owner.dialect === 'alb'
    ? 'use pathType: ImplementationSpecific, in which * and ? are wildcards'
    : 'add the annotation nginx.ingress.kubernetes.io/use-regex: "true", which makes a regex of every path of the host';
}

export const ingressRegexLiteral: Rule = {
  code: 'ingress-regex-literal',
  severity: 'warning',
  explanation: `An Ingress path has the characters of a regex or a wildcard, but is compared as plain text, so it matches none of
    the requests that it was written for. istiod never reads a path as a regex. glassmesh does with ingress-nginx's use-regex or
    rewrite-target annotation.`,
  *check({ db }) {
    for (const path of servedPaths(db)) {
      const { owner, entry, match } = path;
      if (!['exact', 'elements', 'start'].includes(match.type) || !looksLikePattern(match.text)) continue;
      const written = entry.path?.path ?? '';
      yield {
        object: owner.id,
        path: [...entry.at, 'path'],
        message: `the path ${quote(written)} looks like a regex, but is matched as literal text: only a request with those very characters reaches it, and the others get 404 or another rule`,
        help: helpFor(path, written, targetOf(db).ingressSpecification),
      };
    }
  },
};
