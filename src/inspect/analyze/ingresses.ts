// The served Ingresses, as the rules about them read them.
import { RE2JS } from 're2js';
import { byIdentity } from '../../base/cached.ts';
import type { Database } from '../../base/database.ts';
import { type Candidate, candidatesAt } from '../../lower/ingress/candidates.ts';
import { type PathMatch, regexOf } from '../../lower/ingress/path-match.ts';
import type { Ingress } from '../../lower/ingress/paths.ts';
import { type Plan, planOf } from '../../lower/ingress/plan.ts';
import { objects } from '../../mesh/objects.ts';
import { idOf } from '../../resources/kinds.ts';

export interface ServedIngress {
  readonly ingress: Ingress;
  readonly plan: Plan;
}

export interface ServedPath extends Candidate, ServedIngress {
  readonly host: string;
  /** All that compete at the host, in order. */
  readonly rivals: readonly Candidate[];
  readonly position: number;
}

export function servedIngresses(db: Database): ServedIngress[] {
  return objects('Ingress')
    .all(db)
    .flatMap((ingress) => {
      const plan = ingress.isStandIn ? undefined : planOf(db, idOf(ingress));
      return plan ? [{ ingress, plan }] : [];
    });
}

export function servedPaths(db: Database): ServedPath[] {
  return servedIngresses(db).flatMap((served) =>
    [...served.plan.entries.keys()].flatMap((host) => {
      const { id, gateway } = served.plan.settings;
      const rivals = candidatesAt(db, host, gateway);
      return rivals.flatMap((each, position) =>
        each.owner.id === id && each.entry.host === host ? [{ ...each, ...served, host, rivals, position }] : [],
      );
    }),
  );
}

const compiled = byIdentity((match: PathMatch) => RE2JS.compile(regexOf(match)));

export function takesPath(match: PathMatch, path: string): boolean {
  const { type, text } = match;
  if (type === 'exact') return path === text;
  if (type === 'start') return path.startsWith(text);
  if (type === 'elements') return `${path}/`.startsWith(text.endsWith('/') ? text : `${text}/`);
  return type !== 'invalid' && compiled(match).matches(path);
}

/** The characters that nobody puts in a path but as a pattern. */
export const looksLikePattern = (text: string): boolean => /[*+?()[\]{}|^$\\]/.test(text);

export const hostInWords = (host: string): string => (host === '*' ? 'the rules without a host' : host);
