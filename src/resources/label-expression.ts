// A Telemetry gives a label's value in CEL. Stock Envoy runs a smaller CEL than Istio's proxy, inside a format string.

import { parse, unparse } from '@bufbuild/cel';
import { celSyntax } from './cel.ts';
import { asFormatText } from './format-text.ts';

type Expression = NonNullable<ReturnType<typeof parse>['expr']>;

export const PEER_FIELDS = ['workload', 'namespace', 'service', 'revision', 'app', 'version', 'cluster'] as const;

/** How stock Envoy gets a label's value, or why it cannot. */
export type LabelSource =
  | { readonly format: string }
  /** `upstream.FIELD` or `downstream.FIELD`, which the standard labels already hold. */
  | { readonly peer: string }
  | { readonly problem: string };

/** It is computed for every request, and walked here by recursion. */
const LONGEST_EXPRESSION = 1000;

const FUNCTIONS = new Set(
  `size matches contains startsWith endsWith int uint double bool bytes type dyn duration timestamp extract capture captureN
   getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear getHours getMinutes getSeconds getMilliseconds`.split(
    /\s+/,
  ),
);
const NUMERIC_ATTRIBUTES = new Set(['size', 'total_size', 'code', 'grpc_status', 'flags', 'port', 'time', 'duration']);
const PEER = /\b(?:up|down)stream_peer\b/;
const PEER_FIELD = new RegExp(
  `^(?:filter_state\\W+(?:wasm\\.)?)?((?:up|down)stream)_peer\\W+(${PEER_FIELDS.join('|')})\\W*$`,
);

function argumentsOf({ exprKind }: Expression, name: string): Expression[] | undefined {
  return exprKind.case === 'callExpr' && exprKind.value.function === name ? exprKind.value.args : undefined;
}

function literalOf({ exprKind }: Expression): string | undefined {
  const constant = exprKind.case === 'constExpr' ? exprKind.value.constantKind : undefined;
  return constant?.case === 'stringValue' ? constant.value : undefined;
}

function isText(expression: Expression): boolean {
  const { exprKind } = expression;
  if (exprKind.case === 'selectExpr') return !NUMERIC_ATTRIBUTES.has(exprKind.value.field);
  return (
    literalOf(expression) !== undefined ||
    ['string', '_[_]'].some((name) => argumentsOf(expression, name)) ||
    Boolean(argumentsOf(expression, '_+_')?.some(isText))
  );
}

/** A format string joins texts and makes a text of any value, so it does what `+` and `string()` would. */
function piecesOf(expression: Expression): Expression[] {
  const inner = argumentsOf(expression, 'string') ?? (isText(expression) ? argumentsOf(expression, '_+_') : undefined);
  return inner?.length ? inner.flatMap(piecesOf) : [withPlainBranches(expression)];
}

function withPlainBranches(expression: Expression): Expression {
  const { exprKind } = expression;
  if (exprKind.case !== 'callExpr' || exprKind.value.function !== '_?_:_') return expression;
  const args = exprKind.value.args.map((each) => withPlainBranches(argumentsOf(each, 'string')?.[0] ?? each));
  return { ...expression, exprKind: { ...exprKind, value: { ...exprKind.value, args } } };
}

/** The first thing in an expression that stock Envoy lacks. */
function lackIn(expression: Expression | undefined): string | undefined {
  const within = (parts: readonly (Expression | undefined)[]): string | undefined => parts.map(lackIn).find(Boolean);
  const kind = expression?.exprKind;
  switch (kind?.case) {
    case 'comprehensionExpr':
      return 'macros such as exists() and map()';
    case 'selectExpr':
      return lackIn(kind.value.operand);
    case 'listExpr':
      return within(kind.value.elements);
    case 'structExpr':
      if (kind.value.messageName) return 'message literals';
      return within(
        kind.value.entries.flatMap(({ keyKind, value }) => [
          keyKind.case === 'mapKey' ? keyKind.value : undefined,
          value,
        ]),
      );
    case 'callExpr': {
      const { function: name, target, args } = kind.value;
      if (name === '_+_' && args.some(isText)) return '+ on strings inside another operation';
      if (name === 'string') return 'string() inside another operation';
      return /^\w+$/.test(name) && !FUNCTIONS.has(name) ? `${name}()` : within([target, ...args]);
    }
    default:
      return undefined;
  }
}

export function labelSource(text: string): LabelSource {
  const problem = celSyntax(text, LONGEST_EXPRESSION);
  if (problem) return { problem };
  const parsed = parse(text);
  const print = (expr: Expression): string => unparse({ ...parsed, expr });
  const pieces = parsed.expr ? piecesOf(parsed.expr) : [];
  const computed = pieces.filter((piece) => literalOf(piece) === undefined).map(print);
  const peer = pieces.length === 1 && PEER_FIELD.exec(computed[0] ?? '');
  if (peer) return { peer: `${peer[1]}.${peer[2]}` };
  const lack = computed.some((piece) => PEER.test(piece))
    ? `the peer's metadata, except for one of its ${PEER_FIELDS.join(', ')} alone`
    : pieces.map(lackIn).find(Boolean);
  if (lack) return { problem: `uses what stock Envoy does not have: ${lack}` };
  const formats = pieces.map((piece) => {
    const literal = literalOf(piece);
    // `)%` would end the command. The operator is printed with a space before it, so any other % is in a literal.
    return literal === undefined ? `%CEL(${print(piece).replace(/(?<! )%/g, '\\x25')})%` : asFormatText(literal);
  });
  return { format: formats.join('') };
}
