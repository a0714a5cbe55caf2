import { quote } from '../../../resources/report.ts';
import { looksLikePattern, servedPaths } from '../ingresses.ts';
import type { Rule } from '../rule.ts';

export const ingressPathTooNarrow: Rule = {
  code: 'ingress-path-too-narrow',
  severity: 'warning',
  explanation: `An Ingress path of type ImplementationSpecific matches less than it seems to. For Istio's and glassmesh's classes it
    is exact unless it ends in /* or .*, and such an ending takes only whole path elements. For ALB it is exact unless it has a
    wildcard. ingress-nginx took it as the start of a path. Write pathType: Prefix, or Exact if that is meant.`,
  *check({ db }) {
    for (const { owner, entry, match } of servedPaths(db)) {
      const { path: written = '', pathType } = entry.path ?? {};
      if (pathType !== 'ImplementationSpecific' || looksLikePattern(match.text)) continue;
      const at = { object: owner.id, path: [...entry.at, 'pathType'] };
      const stem = match.text.replace(/\/$/, '');
      if (match.type === 'exact') {
        const unless = owner.dialect === 'alb' ? 'it has a wildcard' : 'it ends in /* or .*';
        yield {
          ...at,
          message: `the ImplementationSpecific path ${quote(written)} is an exact match, as any is unless ${unless}: it does not take ${stem === match.text ? `${stem}/ or ` : ''}${stem}/more`,
          help: 'use pathType: Prefix, or pathType: Exact if that is meant',
        };
      } else if (match.type === 'elements' && /[^/]\.\*$/.test(written)) {
        yield {
          ...at,
          message: `the path ${quote(written)} is no regex but the prefix ${stem}, by whole elements: it takes ${stem}/more, but not ${stem}more`,
          help: `write path: ${stem} with pathType: Prefix, and add a path for each other name`,
        };
      }
    }
  },
};
