import { expect, onTestFinished, test, vi } from 'vitest';
import { migrate } from '../../src/inspect/migrate/migrate.ts';
import { readText } from '../../src/sources/texts.ts';
import { analyzeText } from '../support/analyze.ts';
import { envoyFilter, patch } from '../support/compile.ts';
import { routeRule, withHeaders } from '../support/early.ts';
import { nginx, rule, specific } from '../support/ingress.ts';
import { deployment, istio, service, to, toYaml } from '../support/manifests.ts';
import { tracer } from '../support/trace.ts';

/** A backtracking engine would never finish with these two. */
const REGEX = '(a+)+marker';
const TEXT = 'a'.repeat(80);

const MESH = [
  ['web', 'api'].flatMap((name) => [deployment(name), service(name)]),
  istio('VirtualService', 'web', {
    hosts: ['web'],
    http: [
      { match: [{ uri: { regex: `/${REGEX}` } }, { headers: { a: { regex: REGEX } } }], route: [to('web')] },
      {
        match: [{ uri: { exact: `/${TEXT}` } }],
        rewrite: { uriRegexRewrite: { match: REGEX, rewrite: 'b' } },
        route: [to('web')],
      },
    ],
  }),
  routeRule('api', 'api', { match: withHeaders({ a: { regex: REGEX } }) }),
  nginx(
    'a',
    { 'use-regex': 'true', 'rewrite-target': '/$1' },
    { rules: [rule('a.test', specific(`/${REGEX}`), specific(`/${TEXT}`))] },
  ),
  envoyFilter(TEXT.slice(20), [
    patch(
      'HTTP_ROUTE',
      'INSERT_FIRST',
      { context: 'SIDECAR_OUTBOUND' },
      { match: { safe_regex: { regex: `/${REGEX}` } }, direct_response: { status: 200 } },
    ),
    patch('CLUSTER', 'MERGE', { proxy: { proxyVersion: REGEX } }, { connect_timeout: '1s' }),
  ]),
];

test("no user's regex reaches JavaScript's engine", () => {
  const patterns: string[] = [];
  const note = (pattern: unknown) => patterns.push(String(pattern));
  const spy = new Proxy(RegExp, {
    construct: (target, [pattern, flags]) => note(pattern) && new target(pattern, flags),
    apply: (target, _, [pattern, flags]) => note(pattern) && target(pattern, flags),
  });
  vi.stubGlobal('RegExp', spy);
  onTestFinished(() => void vi.unstubAllGlobals());

  const trace = tracer(MESH);
  const calls = [
    ['api', 'web'],
    ['web', 'api'],
    ['ingress', 'a.test'],
  ];
  const reached = calls.map(
    ([from, host]) => trace(from, `http://${host}/${TEXT}`, { headers: { a: TEXT } }).destinations,
  );
  expect(reached).toEqual([['web.default'], ['api.default'], ['web.default']]);
  expect(analyzeText(toYaml(MESH), { target: 'glassmesh', namePatterns: [REGEX] }).map(({ code }) => code)).toContain(
    'name-pattern',
  );
  expect(migrate(readText(toYaml(MESH)).changes).objects).not.toEqual([]);
  expect(patterns.filter((pattern) => pattern.includes('marker'))).toEqual([]);
});
