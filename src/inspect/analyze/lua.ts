// What a Lua script does, as far as its text shows. It is parsed, never run.
import type { Node } from 'luaparse';
import { byText } from '../../base/cached.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { parseLua } from '../../verify/lua.ts';
import { type Message, ofType } from './messages.ts';

export type Phase = 'request' | 'response';

/** `handle:headers():add("a", b)` has the name `add`, the receiver `headers`, and the arguments `a` and unknown. */
export interface Call {
  readonly name: string;
  /** The variable, or the method whose result it is called on. */
  readonly receiver?: string;
  readonly isMethod: boolean;
  /** The arguments that are constant text. */
  readonly args: readonly (string | undefined)[];
  readonly line: number;
  readonly phase?: Phase;
  /** It is inside an `if`, or after one that may return. */
  readonly isGuarded: boolean;
}

export interface Script {
  readonly path: FieldPath;
  readonly calls: readonly Call[];
  /** It has no condition or loop. */
  readonly isStraight: boolean;
}

const startOf = ({ loc }: Node): number => (loc ? loc.start.line * 2 ** 24 + loc.start.column : 0);

const read = byText((text: string): Omit<Script, 'path'> => {
  const calls: { call: Omit<Call, 'isGuarded'>; node: Node }[] = [];
  const guarded = new Set<Node>();
  let mayHaveReturned = false;
  const variables = new Map<string, Node>();
  const phases = new Map<Node, Phase>();
  let isStraight = true;
  const resolve = (node: Node): Node => (node.type === 'Identifier' && variables.get(node.name)) || node;
  const textOf = (given: Node): string | undefined => {
    const node = resolve(given);
    return node.type === 'StringLiteral' && /^["'][^\\]*$/.test(node.raw) ? node.raw.slice(1, -1) : undefined;
  };
  const nameOf = (node: Node): string | undefined => {
    if (node.type === 'CallExpression') return nameOf(node.base);
    return node.type === 'MemberExpression' ? node.identifier.name : node.type === 'Identifier' ? node.name : undefined;
  };
  // A node is made after its parts, so its calls are the last ones so far.
  const callsFrom = (first: Node | undefined): Node[] =>
    first
      ? calls.slice(calls.findLastIndex(({ node }) => startOf(node) < startOf(first)) + 1).map(({ node }) => node)
      : [];
  parseLua(text, (node) => {
    const line = node.loc?.start.line ?? 0;
    if (/^(If|While|For|Repeat)/.test(node.type)) isStraight = false;
    if (node.type === 'LocalStatement' || node.type === 'AssignmentStatement') {
      for (const [at, variable] of node.variables.entries()) {
        if (variable.type !== 'Identifier') continue;
        // A variable that is assigned twice has no one value.
        variables.set(variable.name, (!variables.has(variable.name) && node.init[at]) || variable);
      }
    } else if (node.type === 'CallExpression' || node.type === 'StringCallExpression') {
      const member = node.base.type === 'MemberExpression' ? node.base : undefined;
      if (mayHaveReturned) guarded.add(node);
      const call = {
        name: nameOf(node.base) ?? '',
        receiver: member && nameOf(resolve(member.base)),
        isMethod: member?.indexer === ':',
        args: (node.type === 'CallExpression' ? node.arguments : [node.argument]).map(textOf),
        line,
      };
      calls.push({ call, node });
    } else if (node.type === 'IfClause' || node.type === 'ElseifClause' || node.type === 'ElseClause') {
      for (const each of callsFrom(node.body[0])) guarded.add(each);
      mayHaveReturned ||= node.body.at(-1)?.type === 'ReturnStatement';
    } else if (node.type === 'FunctionDeclaration' && node.identifier) {
      const phase = /^envoy_on_(request|response)$/.exec(nameOf(node.identifier) ?? '')?.[1] as Phase | undefined;
      if (phase) for (const each of callsFrom(node)) phases.set(each, phase);
      mayHaveReturned = false;
    }
  });
  return {
    calls: calls.map(({ call, node }) => ({ ...call, phase: phases.get(node), isGuarded: guarded.has(node) })),
    isStraight,
  };
});

export function scriptsIn(messages: readonly Message[]): Script[] {
  const sources = [
    ...ofType(messages, 'envoy.extensions.filters.http.lua.v3.Lua').flatMap(({ value, path }) => [
      { text: value.inlineCode, path: [...path, 'inlineCode'] },
      { text: value.defaultSourceCode?.inlineString, path: [...path, 'defaultSourceCode', 'inlineString'] },
      ...Object.entries(value.sourceCodes ?? {}).map(([name, source]) => ({
        text: source.inlineString,
        path: [...path, 'sourceCodes', name],
      })),
    ]),
    ...ofType(messages, 'envoy.extensions.filters.http.lua.v3.LuaPerRoute').map(({ value, path }) => ({
      text: value.sourceCode?.inlineString,
      path: [...path, 'sourceCode'],
    })),
  ];
  return sources.flatMap(({ text, path }) => (text ? [{ ...read(text), path }] : []));
}

export const readsWholeBody = ({ name, isMethod }: Call): boolean => isMethod && name === 'body';
