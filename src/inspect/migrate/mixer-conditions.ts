// Mixer's expressions as the conditions of an AuthorizationPolicy, where there are such.
import { groupBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { factsOf, isAboutCaller, overCallers, replicaOf } from '../../mesh/mixer/peers.ts';
import { objects } from '../../mesh/objects.ts';
import { podWorkload } from '../../mesh/workload.ts';
import {
  type Call,
  type Expression,
  isLiteral,
  readsOf,
  splitEntry,
} from '../../resources/mixer/expression/expression.ts';
import { globOf } from '../../resources/mixer/expression/functions.ts';

/** Ends the sentence "an AuthorizationPolicy cannot ...". */
export class Unsayable extends Error {}

export interface Term {
  /** An attribute, as Mixer names it. */
  readonly key: string;
  /** As a policy writes them, with `*`. */
  readonly values: readonly string[];
  readonly isNegated: boolean;
  /** It stands for a test of the callers' labels. */
  readonly isDerived?: boolean;
}

/** It holds if all the terms of one of them do. */
export type Alternatives = readonly (readonly Term[])[];

const MOST_ALTERNATIVES = 32;

export function both(left: Alternatives, right: Alternatives): Alternatives {
  if (left.length * right.length > MOST_ALTERNATIVES) throw new Unsayable('say its condition in a few rules');
  return left.flatMap((a) => right.map((b) => [...a, ...b]));
}

const constant = (holds: boolean): Alternatives => (holds ? [[]] : []);

/** A policy knows a caller by its service account, which serves if all of an account's pods are alike. */
export function byAccounts(db: Database, expression: Expression, holds: (value: unknown) => boolean): Alternatives {
  const { keys, evaluate } = overCallers(expression);
  const usual = holds(evaluate({}));
  const accounts = groupBy(keys.length ? objects('Pod').all(db) : [], (pod) =>
    podWorkload(db, pod).identity.replace('spiffe://', ''),
  );
  const values = [...accounts].flatMap(([account, pods]) => {
    const others = pods.filter((pod) => holds(evaluate(factsOf(db, replicaOf(db, pod), keys))) !== usual);
    if (others.length && others.length < pods.length)
      throw new Unsayable(`tell ${others[0]?.metadata.name} from the other pods of the service account ${account}`);
    return others.length ? account : [];
  });
  if (keys.length && !values.length)
    throw new Unsayable("read a caller's labels, and no pod of the input has those that matter");
  return values.length ? [[{ key: 'source.principal', values, isNegated: usual, isDerived: true }]] : constant(usual);
}

/** Where an attribute is one of some values. `source.ip` is never absent, so a default after it means nothing. */
export function among(subject: Expression, values: readonly string[], isNegated: boolean): Alternatives {
  const read = subject.op === '|' && readsOf(subject)[0] === 'source.ip' ? subject.args[0] : subject;
  if (read?.op !== 'read') throw new Unsayable(`work out ${subject.op}`);
  if (!values.length) return constant(isNegated);
  if (!values.includes('')) return [[{ key: read.name, values, isNegated }]];
  if (values.length > 1 || splitEntry(read.name)[0].endsWith('labels'))
    throw new Unsayable('match an empty value here');
  return [[{ key: read.name, values: ['*'], isNegated: !isNegated }]];
}

export function exactValue(text: string): string {
  if (/^\*|\*$|\{\*/.test(text)) throw new Unsayable(`take the * in ${JSON.stringify(text)} as it stands`);
  return text;
}

export function alternativesOf(db: Database, expression: Expression, isNegated = false): Alternatives {
  if (isAboutCaller(expression)) return byAccounts(db, expression, (value) => Boolean(value) !== isNegated);
  if (expression.op === 'read') {
    if (expression.name !== 'connection.mtls') throw new Unsayable(`read ${expression.name}`);
    return [[{ key: 'source.principal', values: ['*'], isNegated }]];
  }
  const { op, args } = expression as Call;
  if (op === '&&' || op === '||') {
    const callers: Call = { op, type: 'BOOL', args: args.filter(isAboutCaller) };
    const parts = [callers, ...args.filter((each) => !isAboutCaller(each))].map((each) =>
      alternativesOf(db, each, isNegated),
    );
    return (op === '&&') === isNegated ? parts.flat() : parts.reduce(both);
  }
  const [subject, other] = (/=$/.test(op) && isLiteral(args[0] as Expression) ? args.toReversed() : args) as [
    Expression,
    Expression?,
  ];
  if (!other || !isLiteral(other)) throw new Unsayable(`work out this ${op}`);
  const negates = isNegated !== (op === '!=');
  if (other.type === 'BOOL') return alternativesOf(db, subject, negates === other.value);
  const [test, text] = op === 'match' ? globOf(String(other.value)) : [op, String(other.value)];
  if (test === '==' || test === '!=') return among(subject, [exactValue(text)], negates);
  if (test !== 'startsWith' && test !== 'endsWith') throw new Unsayable(`work out ${op}`);
  if (!text) return constant(!negates);
  return among(subject, [test === 'startsWith' ? `${exactValue(text)}*` : `*${exactValue(text)}`], negates);
}
