import type { Candidate } from '../../../lower/ingress/candidates.ts';
import type { PathMatch } from '../../../lower/ingress/path-match.ts';
import { literalHead } from '../../../lower/ingress/patterns.ts';
import { quote } from '../../../resources/report.ts';
import { hostInWords, servedPaths, takesPath } from '../ingresses.ts';
import type { Rule } from '../rule.ts';

function covers(wider: PathMatch, { type, text }: PathMatch): boolean {
  if (wider.takesAll || (wider.type === type && wider.text === text)) return true;
  if (type === 'exact') return takesPath(wider, text);
  // A regex for the start of a path takes all that follows, unless it has an anchor.
  const isOpenEnded =
    wider.type === 'start' || wider.type === 'elements' || (wider.type === 'regex' && !wider.text.includes('$'));
  if (!isOpenEnded) return false;
  if (type === 'elements') return takesPath(wider, text.replace(/(.)\/$/, '$1'));
  const head = type === 'start' ? text : literalHead(text);
  return takesPath(wider, head) && (wider.type !== 'elements' || takesPath(wider, `${head}\u0000`));
}

function hides(earlier: Candidate, later: Candidate): boolean {
  const { conditions, leadsTo } = earlier.entry;
  if (conditions?.others.length || conditions?.hostRegexes.length || leadsTo || earlier.match.type === 'invalid')
    return false;
  const ports = ({ owner }: Candidate): number[] | undefined => owner.alb?.listeners.map(({ port }) => port);
  const isOnAllPorts = ports(later)?.every((port) => ports(earlier)?.includes(port) ?? true) ?? !ports(earlier);
  return isOnAllPorts && covers(earlier.match, later.match);
}

function explain({ owner, match }: Candidate, later: Candidate): readonly [why: string, help: string] {
  const isOwn = owner.id === later.owner.id;
  if (owner.dialect === 'alb' && !isOwn && owner.alb?.group === later.owner.alb?.group) {
    const [first = 0, second = 0] = [owner.alb?.order, later.owner.alb?.order];
    return [
      `the group ${owner.alb?.group} goes by group.order (${first} against ${second} here) and then by namespace and name, not by length`,
      `set alb.ingress.kubernetes.io/group.order to "${first - 1}" on ${later.owner.id}`,
    ];
  }
  if (owner.dialect === 'alb' && isOwn)
    return ["ALB tries an Ingress's rules in order", 'move this path before that one'];
  if (match.type === 'regex' && match.text !== later.match.text) {
    return [
      'every path of this host is a regex, and the longest text is tried first',
      'narrow that regex, or end it with $',
    ];
  }
  return [
    isOwn ? 'it comes first' : 'the older Ingress wins',
    'remove one of the two, or give it another path or host',
  ];
}

export const ingressRuleHidden: Rule = {
  code: 'ingress-rule-hidden',
  severity: 'warning',
  explanation: `No request reaches an Ingress path, because one that is tried earlier takes them all: the same path in an older
    Ingress, a longer regex, or in an ALB group any rule of an Ingress with a lower group.order, however short its path.`,
  *check({ db }) {
    for (const path of servedPaths(db)) {
      const { owner, entry, match, rivals, position, host } = path;
      if (match.type === 'invalid' || entry.hosts.length > 1 || entry.conditions?.pathRegexes.length) continue;
      const hider = rivals.find((each, at) => at < position && hides(each, path));
      if (!hider) continue;
      const [why, help] = explain(hider, path);
      yield {
        object: owner.id,
        path: [...entry.at, 'path'],
        message: `the path ${quote(entry.path?.path ?? '/')} of ${hostInWords(host)} gets no requests: ${quote(hider.entry.path?.path ?? '/')} in ${hider.owner.id} takes them all, since ${why}`,
        help,
      };
    }
  },
};
