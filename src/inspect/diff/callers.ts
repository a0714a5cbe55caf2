import { groupBy, present, uniqueBy } from '../../base/collections.ts';
import { type Attempt, judge, namesSubject, partsOf, type RbacTest } from '../trace/rbac-match.ts';

export type Credentials = Pick<Attempt, 'principal' | 'subject' | 'source'>;

/** A workload of the mesh, on each side of a change. */
export interface Caller {
  readonly name: string;
  readonly before: Credentials;
  readonly after: Credentials;
}

/** Callers that no rule tells apart. */
export interface CallerClass extends Omit<Caller, 'name'> {
  readonly names: readonly string[];
}

/** Reserved for documentation, so no rule names it by itself. */
const ANY_ADDRESS = '192.0.2.255';
export const OTHER_IDENTITIES = 'any other identity of the mesh';

export function leavesOf(test: RbacTest): RbacTest[] {
  const { all, some, not } = partsOf(test);
  return (all ?? some ?? (not && [not]))?.flatMap(leavesOf) ?? [test];
}

const rangeOf = ({ directRemoteIp, remoteIp, sourceIp }: RbacTest): RbacTest['remoteIp'] =>
  directRemoteIp ?? remoteIp ?? sourceIp;
export const asksWhoCalls = (leaf: RbacTest): boolean => Boolean(leaf.authenticated ?? rangeOf(leaf));

const unchanging = (name: string, credentials: Credentials): Caller => ({
  name,
  before: credentials,
  after: credentials,
});

function classify(callers: readonly Caller[], tests: readonly RbacTest[]): CallerClass[] {
  const answers = (credentials: Credentials): unknown =>
    tests.map((test) => judge(test, { ...credentials, remote: credentials.source, port: 0 }).holds);
  return [...groupBy(callers, ({ before, after }) => `${answers(before)} ${answers(after)}`).values()].map((alike) => ({
    ...alike[0],
    names: alike.map(({ name }) => name),
  }));
}

/** The workloads, the identities that only rules name, and one that nothing names. */
export function meshCallers(workloads: readonly Caller[], tests: readonly RbacTest[]): CallerClass[] {
  const known = new Set(workloads.flatMap(({ before, after }) => [before.principal, after.principal]));
  const named = present(
    tests.filter((test) => !namesSubject(test)).map(({ authenticated }) => authenticated?.principalName?.exact),
  ).filter((id) => !known.has(id));
  const strangers = [...named.map((id) => [id, id]), [OTHER_IDENTITIES, 'spiffe://other/ns/-/sa/-']].map(
    ([name = '', principal]) => unchanging(name, { principal, subject: '', source: ANY_ADDRESS }),
  );
  return classify([...workloads, ...uniqueBy(strangers, ({ name }) => name)], tests);
}

/** Clients without an identity: those in each range that a rule names, and the rest. */
export function outsideCallers(tests: readonly RbacTest[]): CallerClass[] {
  const ranges = present(tests.map(rangeOf)).map(({ addressPrefix, prefixLen }) =>
    unchanging(`clients without mutual TLS in ${addressPrefix}/${prefixLen ?? 0}`, { source: addressPrefix }),
  );
  const rest = unchanging(`${ranges.length ? 'other ' : ''}clients without mutual TLS`, { source: ANY_ADDRESS });
  return classify(
    uniqueBy([...ranges, rest], ({ name }) => name),
    tests,
  );
}
