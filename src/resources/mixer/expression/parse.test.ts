import fc from 'fast-check';
import { expect, it } from 'vitest';
import { anyCondition } from '../../../../test/support/mixer.ts';
import { substitute, valueEvaluator } from './evaluate.ts';
import { ExpressionError, literal, readsOf } from './expression.ts';
import { EXPRESSION_LIMITS, parseExpression } from './parse.ts';

const KNOWN = {
  'request.headers[:path]': '/a/b',
  'request.headers[x-bad]': 'no address',
  'destination.labels[app]': 'ratings',
  'source.ip': '2001:db8::1',
  'response.duration': 1.5,
  'response.code': 200,
};

const run = (expression, known = KNOWN) =>
  valueEvaluator(
    expression,
    ({ name }) =>
      () =>
        known[name],
  )(undefined);

function errorOf(text: string) {
  try {
    parseExpression(text);
  } catch (error) {
    return error;
  }
}

it.each([
  ['target.labels["app"] == "ratings" && response.code >= 200', true],
  ['false && true || true', true],
  ['source.labels["app"] | source.service | "unknown"', 'unknown'],
  ['source.user | "a" == "a"', true],
  ['source.user != "a" && request.headers["X-None"] == ""', true],
  ['(source.labels | emptyStringMap())["a"] | "b"', 'b'],
  ['conditional(false, source.labels, destination.labels)["app"]', 'ratings'],
  ['match(request.path, "/a*") && match(request.path, "*/b") && match(request.path, "/*/b") == false', true],
  ['"a.b".matches(request.path) && `^/\\w/`.matches(request.path)', true],
  ['request.path.startsWith("/a") && request.path.endsWith("b")', true],
  ['toLower("AÉ") + "\\x41\\u00e9\\""', 'aÉAé"'],
  ['size("é") + -1', 1],
  ['response.duration > "1s" && response.duration < "1m"', true],
  ['request.path + "1s"', '/a/b1s'],
  ['source.ip == ip("2001:DB8:0::1")', true],
  ['timestamp("2026-01-01T01:00:00+01:00") == timestamp("2026-01-01T00:00:00Z")', true],
  ['dnsName("A.example.") == dnsName("a.example") && email("a@B.example") == email("a@b.example")', true],
  ['uri("HTTP://a.example") == uri("http://a.example/")', true],
  ['1.5 > 1', true],
  ['ip(request.headers["x-bad"]) == source.ip && false', false],
])('%s gives %j', (text, value) => expect(run(parseExpression(text))).toBe(value));

it('fails for a value that a function cannot take', () => {
  expect(() => run(parseExpression('ip(request.headers["x-bad"]) == source.ip'))).toThrow('not an IP address');
});

it.each([
  ['source.lables["a"]', 0, 'source.lables is not an attribute', 'did you mean source.labels?'],
  ['response.code == "200"', 17, 'this is STRING, where INT64 is needed', undefined],
  ['source.ip == "10.0.0.1"', 13, 'where IP_ADDRESS is needed', 'ip("10.0.0.1")'],
  ['true && !false', 8, 'has no meaning', 'no negation'],
  ["request.path == 'a'", 16, 'has no meaning', 'double quotes'],
  ['request.path == "a', 16, 'never closed', undefined],
  ['"\\d".matches(request.path)', 1, 'not an escape', 'double the backslash'],
  ['"(?=a)".matches(request.path)', 0, 'not valid RE2', undefined],
  ['ip("10.0.0")', 3, 'not an IP address', undefined],
  ['startsWith(request.path, "a")', 0, 'no such function', 'A.startsWith(B)'],
  ['match(request.path)', 0, 'takes 2 arguments, not 1', undefined],
  ['request.headers[request.path]', 16, 'must be a string in quotes', undefined],
  ['source.labels', 0, 'STRING_MAP', 'one entry'],
  ['true < false', 5, 'does not apply to BOOL', undefined],
  ['(true', 4, 'it ends where ")" should be', undefined],
])('%s is refused at %i', (text, start, message, help) => {
  expect(errorOf(text)).toMatchObject({
    start,
    message: expect.stringContaining(message),
    help: help && expect.stringContaining(help),
  });
});

it.each([
  ['(', 'true', ')'],
  ['toLower(', 'request.path', ')'],
  ['', 'request.path', ' + "a"'],
  ['', 'request.path', ' | "a"'],
  ['source.labels[', '"a"', ']'],
])('limits the nesting of %j %j %j', (before, middle, after) => {
  expect(errorOf(before.repeat(200) + middle + after.repeat(200)).message).toContain('nested more than 32');
});

it('takes a long list of alternatives, up to the limit on length', () => {
  const list = (count: number) => Array(count).fill('request.path == "/"').join(' || ');
  expect(parseExpression(list(300)).args).toHaveLength(300);
  expect(errorOf(list(400)).message).toContain(`longer than ${EXPRESSION_LIMITS.length}`);
});

const PIECES =
  '( ) [ ] , . | || && == != < + - " ` \\ 1 1.5 1e999 "a" "1s" "(" true source.labels request.path source.ip ip match matches conditional size emptyStringMap __proto__ constructor'.split(
    ' ',
  );
const soup = fc
  .array(fc.oneof(fc.constantFrom(...PIECES, ' '), fc.string({ unit: 'binary', maxLength: 2 })), { maxLength: 12 })
  .map((parts) => parts.join(''));
const damaged = fc
  .tuple(anyCondition, fc.nat(), fc.nat(6), fc.constantFrom('', ...PIECES))
  .map(([text, at, cut, piece]) => text.slice(0, at % text.length) + piece + text.slice((at % text.length) + cut));

it('answers any text with a value of its type, or with an error at a place in it', () => {
  const property = fc.property(fc.oneof(soup, damaged), (text) => {
    try {
      const expression = parseExpression(text);
      const kind = { BOOL: 'boolean', INT64: 'number', DOUBLE: 'number', DURATION: 'number', TIMESTAMP: 'number' };
      expect(typeof run(expression)).toBe(kind[expression.type] ?? 'string');
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      expect(error.start).toBeLessThanOrEqual(Math.max(0, text.length - 1));
    }
  });
  fc.assert(property, { seed: 11, numRuns: 5000 });
});

it('gives the same when some attributes are filled in first', () => {
  const outcome = (expression, known) => {
    try {
      return run(expression, known);
    } catch {
      return 'fails';
    }
  };
  const choices = fc.infiniteStream(fc.tuple(fc.constantFrom(undefined, 'a', 'v2', '10.0.0.1'), fc.boolean()));
  const property = fc.property(anyCondition, choices, (text, stream) => {
    const expression = parseExpression(text);
    const chosen = new Map(readsOf(expression).map((name) => [name, stream.next().value]));
    const known = Object.fromEntries(
      [...chosen].map(([name, [value]]) => [name, name === 'connection.mtls' ? Boolean(value) : value]),
    );
    const partial = substitute(expression, ({ name, type }) =>
      chosen.get(name)[1] ? literal(type, known[name]) : undefined,
    );
    expect(outcome(partial, known)).toBe(outcome(expression, known));
  });
  fc.assert(property, { seed: 11, numRuns: 1000 });
});
