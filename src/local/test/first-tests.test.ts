import { expect, test } from 'vitest';
import { deployment, edgeRoutes, gateway, istio, service, to, toYaml } from '../../../test/support/manifests.ts';
import { readText } from '../../sources/texts.ts';
import { Model } from '../sandbox/model.ts';
import { describeRequest } from '../sandbox/request.ts';
import { firstRequests, mayDoHarm } from './first-tests.ts';

const modelOf = (...manifests: object[]) => new Model(readText(toYaml(manifests)), undefined);
const requestsIn = (model: Model) =>
  [...firstRequests(model)].map((each) => describeRequest(each).replace(/ from istio-ingress.*/, ''));
const route = [to('web')];

test('there is a request for each route of a gateway: HTTP, delegated and passed through', () => {
  const model = modelOf(
    deployment('web'),
    service('web'),
    deployment('vault'),
    service('vault', { tls: 443 }),
    gateway([
      { port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] },
      { port: { number: 443, name: 'tls', protocol: 'TLS' }, hosts: ['vault.invalid'], tls: { mode: 'PASSTHROUGH' } },
    ]),
    edgeRoutes(
      {
        match: [{ uri: { regex: '/[0-9]+' } }, { uri: { exact: '/find' }, queryParams: { q: { prefix: 'a' } } }],
        route,
      },
      { match: [{ uri: { prefix: '/cart' } }], delegate: { name: 'cart' } },
    ),
    istio('VirtualService', 'cart', { http: [{ match: [{ method: { exact: 'PUT' } }], route }, { route }] }),
    istio('VirtualService', 'vault', {
      hosts: ['vault.invalid'],
      gateways: ['edge'],
      tls: [{ match: [{ sniHosts: ['vault.invalid'] }], route: [to('vault')] }],
    }),
  );
  expect(requestsIn(model)).toEqual([
    'GET http://localhost/find?q=a',
    'PUT http://localhost/cart',
    'GET http://localhost/cart',
    'GET https://vault.invalid/',
    'GET https://vault.default:443/ from web.default',
    'GET http://web.default/ from vault.default',
  ]);
});

test('the caller is one that a policy lets in, and none calls a link-local address', () => {
  const rules = [{ from: [{ source: { principals: ['cluster.local/ns/default/sa/friend'] } }] }];
  const ports = [{ number: 80, name: 'http', protocol: 'HTTP' }];
  const model = modelOf(
    ['alien', 'friend', 'web'].map((name) => deployment(name)),
    service('web'),
    istio('AuthorizationPolicy', 'web', { selector: { matchLabels: { app: 'web' } }, rules }),
    istio('ServiceEntry', 'near', { hosts: ['near.invalid'], addresses: ['169.254.0.0/24'], ports }),
  );
  expect(requestsIn(model)).toEqual(['GET http://web.default/ from friend.default']);
});

test("a method that changes data may go to the echo, but not to a process of the user's", () => {
  const own = deployment('own', { annotations: { 'glassmesh/address': '127.0.0.1:3000' } });
  const model = modelOf(deployment('web'), service('web'), own, service('own'));
  const harms = (method: string, url: string) => mayDoHarm(model, { from: 'web.default', method, url }, false);
  expect([harms('DELETE', 'http://own/'), harms('GET', 'http://own/'), harms('DELETE', 'http://web/')]).toEqual([
    true,
    false,
    false,
  ]);
});
