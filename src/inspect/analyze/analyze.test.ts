import { describe, expect, it } from 'vitest';
import {
  analyzeText,
  deployment,
  extAuthz,
  findings,
  insert,
  lua,
  mergeHost,
  mergeManager,
  onGateway,
  onRequest,
  onWeb,
  SHOP,
  service,
} from '../../../test/support/analyze.ts';
import { toYaml } from '../../../test/support/manifests.ts';
import { Compiler } from '../../compile/compiler.ts';
import { readText } from '../../sources/texts.ts';
import { baselineOf, newFindings, parseBaseline } from './baseline.ts';
import { allCodes, explainCode } from './codes.ts';
import { toRows, toSarif } from './formats.ts';
import { viewsOf } from './views.ts';

const wrongPort = insert(lua('a'), 'GATEWAY', { portNumber: 80 });
const codes = (added, options?) => findings(added, options).map(({ code }) => code);

it('finds nothing in a sound mesh, on either target', () => {
  for (const target of ['istio', 'glassmesh'] as const) expect(findings(onGateway(insert()), { target })).toEqual([]);
});

it('gives a finding of verification its patch, its listener and a fix', () => {
  const [row] = toRows(
    findings(onGateway([insert(), insert(lua('guard', 'function envoy_on_request(h)\n  if h then end\n'))])),
  );
  expect(row).toMatchObject({
    code: 'bad-lua',
    severity: 'error',
    object: 'EnvoyFilter/istio-system/filter',
    file: 'input.yaml',
  });
  expect(row.message).toMatch(/patch 1 of .*the function opened on line 1 lacks an end.*"0.0.0.0_8080"/);
  expect(row.help).toContain('correct the script');
});

it('judges a withheld object as it is written', () => {
  const filter = onGateway([wrongPort, insert(lua('guard', 'if'))]);
  expect(codes(filter, { target: 'glassmesh' })).toEqual(
    expect.arrayContaining(['wrong-port', 'bad-lua', 'traffic-refused']),
  );
});

it('refuses a proxy version that is none', () => {
  expect(() => findings([], { proxyVersion: 'latest' })).toThrow('is not a version');
});

it('compiles one of the proxies that differ only by name', () => {
  const more = [
    deployment('web-v2'),
    deployment('cart'),
    service('cart', {}, {}, { ports: [{ name: 'http', port: 80, targetPort: 8080 }] }),
  ];
  const groups = (...added) => {
    const compiler = new Compiler({ target: 'istio' });
    compiler.apply(readText(toYaml([SHOP, more, added]), { namespace: 'shop' }).changes);
    return viewsOf(compiler.db, compiler.proxies()).map(({ proxies }) => proxies.map(({ name }) => name).join(' '));
  };
  expect(groups()).toEqual(['cart web-v1 web-v2', 'db', 'istio-ingressgateway']);
  expect(groups(onWeb(insert()))).toEqual(['cart', 'db', 'istio-ingressgateway', 'web-v1 web-v2']);
});

describe('glassmesh/allow', () => {
  const allowing = (text: string, patches = [wrongPort, wrongPort]) =>
    codes(onGateway(patches, 'filter', {}, { annotations: { 'glassmesh/allow': text } }));

  it('takes a code, any miss, or either for one patch', () => {
    expect(allowing('wrong-port')).toEqual([]);
    expect(allowing('native-api, miss')).toEqual([]);
    expect(allowing('miss:0')).toEqual(['wrong-port']);
    expect(allowing('wrong-context')).toEqual(['wrong-port', 'wrong-port']);
  });

  it('hides no error, and reports an entry that means nothing', () => {
    expect(allowing('missing-cluster', [insert(extAuthz('a', 'gone'))])).toContain('missing-cluster');
    expect(allowing('wrong-prot', [wrongPort])).toEqual(['doubtful-value', 'wrong-port']);
  });
});

describe('a baseline', () => {
  const known = parseBaseline(JSON.stringify(baselineOf(findings(onGateway(wrongPort)))), 'b.json');

  it('excuses a finding wherever its line moves, and no other', () => {
    const later = findings([deployment('cart'), onGateway([wrongPort, wrongPort])]);
    expect(newFindings(later, known).map(({ path }) => path[2])).toEqual([1]);
  });

  it('says why it cannot be read', () => {
    expect(() => parseBaseline('[', 'b.json')).toThrow('is not JSON');
    expect(() => parseBaseline('{"version": 2}', 'b.json')).toThrow('later release');
    expect(() => parseBaseline('{"version": 1, "findings": [1]}', 'b.json')).toThrow('not a list of findings');
  });
});

it('writes SARIF with a rule for each code', () => {
  const { version, runs } = toSarif(findings(onGateway(wrongPort)), '1.0.0', (file) => file);
  expect(version).toBe('2.1.0');
  expect(runs[0].tool.driver.rules).toMatchObject([{ id: 'wrong-port', help: { text: explainCode('wrong-port') } }]);
  const location = {
    physicalLocation: { artifactLocation: { uri: 'input.yaml' }, region: { startLine: expect.any(Number) } },
  };
  expect(runs[0].results).toMatchObject([
    { ruleId: 'wrong-port', ruleIndex: 0, level: 'warning', locations: [location] },
  ]);
});

it('explains the codes of rules, reading and compiling', () => {
  expect(allCodes()).toEqual(expect.arrayContaining(['wrong-port', 'yaml-tab', 'bad-lua']));
  expect(explainCode('bad-lua')).toContain('does not compile');
  expect(explainCode('constructor')).toBeUndefined();
});

it('prints no credential', () => {
  const SECRET = 's3cr3t-0123456789';
  const header = (key: string) => ({ request_headers_to_add: [{ header: { key, value: SECRET } }] });
  const gated = { ...insert(), match: { proxy: { metadata: { API_TOKEN: SECRET } } } };
  const manifests = [
    onGateway([mergeHost(header('authorization')), mergeHost(header('x-tenant')), gated], 'a'),
    onGateway(
      [
        mergeHost(header('authorization')),
        insert(onRequest('b', `h:headers():add("x-tenant", "${SECRET}"); os.time()`)),
      ],
      'b',
    ),
    onGateway(insert(onRequest('c', `h:headers():add("x-key" "${SECRET}" "a", )) "${SECRET}"`)), 'c'),
    onGateway(insert(onRequest('d', `local key "${SECRET}"`)), 'd'),
    onGateway(mergeManager({ typo: `Bearer ${SECRET}` }), 'e'),
  ];
  const oneLineEach = manifests.map((manifest) => JSON.stringify(manifest));
  for (const added of [manifests, oneLineEach]) {
    const all = analyzeText(toYaml([SHOP, added]));
    expect(all.map(({ code }) => code)).toEqual(
      expect.arrayContaining(['conflicting-patches', 'native-api', 'proxy-mismatch', 'bad-lua']),
    );
    expect(JSON.stringify(all)).not.toContain(SECRET);
  }
});
