import { expect, test } from 'vitest';
import { labelSource } from './label-expression.ts';

test.each([
  ['request.host', '%CEL(request.host)%'],
  ['string(destination.port)', '%CEL(destination.port)%'],
  ["'100%REQ(a)%'", '100%%REQ(a)%%'],
  ["request.method + '-' + string(response.code)", '%CEL(request.method)%-%CEL(response.code)%'],
  ['request.size + response.size', '%CEL(request.size + response.size)%'],
  ["has(request.host) ? string(request.size) : 'none'", '%CEL(has(request.host) ? request.size : "none")%'],
  ['(request.size)%2', '%CEL(request.size % 2)%'],
  ["request.path == r')%REQ(a):1%' // )%\n", '%CEL(request.path == ")\\x25REQ(a):1\\x25")%'],
  ['request.path == """a\nb"""', '%CEL(request.path == "a\\nb")%'],
])('%j is read by the format %j', (expression, format) => {
  expect(labelSource(expression)).toEqual({ format });
});

test.each(['filter_state.upstream_peer.app', "filter_state['wasm.upstream_peer'].app", 'upstream_peer.app'])(
  '%s is a field of the peer',
  (expression) => expect(labelSource(expression)).toEqual({ peer: 'upstream.app' }),
);

test.each([
  ['request.host +', 'not a valid CEL expression'],
  ['request.host.lowerAscii()', 'lowerAscii()'],
  ["['a'].exists(each, each == request.host)", 'macros'],
  ["size(request.host + 'x')", '+ on strings'],
  ['[string(request.size)][0]', 'string()'],
  ["downstream_peer.labels['team']", "the peer's metadata"],
  [Array(4000).fill('a').join('+'), 'past the limit'],
])('stock Envoy cannot compute expression %#', (expression, problem) => {
  expect(labelSource(expression)).toEqual({ problem: expect.stringContaining(problem) });
});
