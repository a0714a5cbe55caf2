import { type CelInput, CelScalar, celEnv, celFunc, celMethod, parse, plan } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { byText, once } from '../base/cached.ts';
import { parseDuration } from '../envoy/duration.ts';
import { schemeOf } from './syntax.ts';

const { STRING, INT } = CelScalar;

type Environment = ReturnType<typeof celEnv>;
type Verdict = 'holds' | 'fails';

// The rules only compare durations and read a URL's scheme, so nanoseconds and the scheme stand for those two types.
const makeEnvironment = (): Environment =>
  celEnv({
    funcs: [
      ...strings,
      celFunc('duration', [STRING], INT, (text) => parseDuration(text) ?? -1n),
      celFunc('url', [STRING], STRING, schemeOf),
      celMethod('getScheme', STRING, [], STRING, function () {
        return this;
      }),
    ],
  });

const environment = once(makeEnvironment);

const programOf = byText((rule) => {
  const run = plan(environment(), parse(rule));
  const verdictOn = (self: unknown): Verdict => (run({ self: self as CelInput }) === true ? 'holds' : 'fails');
  // A mesh has the same few durations again and again.
  return { verdictOn, verdictOnText: byText(verdictOn) };
});

/** Whether a value passes one of the CEL rules in Istio's CRDs. As in Kubernetes, a rule that fails to run refuses. */
export function holds(rule: string, self: unknown): boolean {
  const { verdictOn, verdictOnText } = programOf(rule);
  return (typeof self === 'string' ? verdictOnText(self) : verdictOn(self)) === 'holds';
}

const LONGEST_EXPRESSION = 10_000;

/** Only parses: a user's expression is never run. */
export function celSyntax(expression: string, longest = LONGEST_EXPRESSION): string | undefined {
  if (expression.length > longest) return `is past the limit of ${longest} characters`;
  try {
    parse(expression);
    return undefined;
  } catch (error) {
    if (error instanceof RangeError) return 'is nested too deeply';
    return `is not a valid CEL expression: ${(error as Error).message.slice(0, 200)}`;
  }
}
