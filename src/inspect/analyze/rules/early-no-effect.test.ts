import { it } from 'vitest';
import { deployment, istio, meshRoutes, ruleTester, service, toWeb } from '../../../../test/support/analyze.ts';
import { destinationPolicy, egressRule, egressService, forUser, routeRule } from '../../../../test/support/early.ts';
import type { Manifest } from '../../../../test/support/manifests.ts';

const tester = ruleTester('early-no-effect');
const options = { target: 'glassmesh' } as const;
const API = [deployment('api-v1'), service('api')];
const fires = (added: Manifest, words: string[]) => tester.fires([API, added], words, options);
const random = { loadBalancing: { name: 'RANDOM' } };

it('finds a rule that another hides', () => {
  const rules = [
    routeRule('all', 'api', { precedence: 3 }),
    routeRule('one', 'api', { precedence: 2, match: forUser('a') }),
  ];
  fires(rules, ['RouteRule/shop/one has no effect', 'RouteRule/shop/all', '3 against 2']);
  fires(
    [routeRule('a', 'api', {}), meshRoutes([{ route: toWeb() }], 'new', { hosts: ['api'] })],
    ['VirtualService/shop/new'],
  );
});

it('finds a source that stands for no pod', () => {
  fires(routeRule('a', 'api', { match: { source: { name: 'gone' } } }), [
    'gone.shop.svc.cluster.local is not a Service',
  ]);
  fires(destinationPolicy('a', 'api', { source: { name: 'web', labels: { app: 'db' } } }), ['only pods with app=web']);
});

it('finds a destination without HTTP', () => {
  fires(routeRule('a', 'db', {}), ['has no HTTP port']);
  fires([egressService('out', 'api.test', { http: 80 }, 'false'), routeRule('a', 'out', {})], ['only an alias']);
});

it('finds policies that do not count', () => {
  fires(
    [destinationPolicy('a', 'api', random), destinationPolicy('b', 'api', random)],
    ['shop/b has no', 'shop/a is for'],
  );
  fires(destinationPolicy('a', '', { destination: { name: 'api', labels: { version: 'v1' } } }), [
    'no RouteRule sends',
  ]);
});

it('finds a port that a ServiceEntry has for the TLS of the application', () => {
  const entry = istio('ServiceEntry', 'e', {
    hosts: ['api.test'],
    ports: [{ number: 443, name: 'tls', protocol: 'TLS' }],
  });
  fires(
    [entry, egressRule('a', 'api.test', { http: 80, https: 443 })],
    ['ports[1] of EgressRule/shop/a', 'ServiceEntry/shop/e'],
  );
});

it('finds a timeout beside the delay', () => {
  const spec = { httpReqTimeout: { simpleTimeout: { timeout: '1s' } }, httpFault: { delay: { fixedDelay: '7s' } } };
  fires(routeRule('a', 'api', spec), ['does not count the delay']);
});

it('says that a gateway does not follow the rule', () => {
  fires(routeRule('a', 'web', {}), ['info', 'VirtualService/shop/shop']);
});

it('is quiet about a default under a narrower rule', () => {
  tester.isQuiet([API, routeRule('all', 'api', {}), routeRule('one', 'api', { match: forUser('a') })], options);
});
