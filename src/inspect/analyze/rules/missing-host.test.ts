import { it } from 'vitest';
import { edgeRoutes, istio, meshRoutes, ruleTester, service, toWeb, WEB } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('missing-host');

const to = (host, metadata = {}) =>
  edgeRoutes(
    'blog',
    [{ route: [{ destination: { host, port: { number: 80 } } }] }],
    { hosts: ['blog.example.com'], gateways: ['shop/public'] },
    metadata,
  );

it('gives the full host for a slip, a half name and a name from another namespace', () => {
  for (const routes of [to('wbe'), to('web.shop'), to('web', { namespace: 'blog' })])
    fires(routes, ['error', '503', `write the host as ${WEB}`]);
});

it('covers mirrors and TCP routes', () => {
  fires(meshRoutes([{ route: toWeb(), mirror: { host: 'shadow' } }]), ['nothing is mirrored']);
  fires(istio('VirtualService', 'db', { hosts: ['db'], tcp: [{ route: [{ destination: { host: 'db-next' } }] }] }), [
    'connections are closed',
  ]);
});

it('sees a service that is not exported to the gateway', () => {
  fires(
    [service('blog', undefined, { annotations: { 'networking.istio.io/exportTo': '.' } }), to('blog')],
    ['not exported to istio-system'],
  );
});

it('covers the host that a rule or a VirtualService is for', () => {
  fires(istio('DestinationRule', 'web', { host: 'web.shop' }), ['warning DestinationRule', WEB]);
  fires(istio('DestinationRule', 'cart', { host: 'cart.example.org' }), ['info']);
  fires(meshRoutes([{ route: toWeb() }], 'internal', { hosts: ['webb'] }), ['warning VirtualService']);
});

it('is quiet for services, entries and wildcards', () => {
  const entry = istio('ServiceEntry', 'pay', {
    hosts: ['pay.test'],
    ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
    resolution: 'DNS',
  });
  isQuiet([entry, to('pay.test'), istio('DestinationRule', 'all', { host: '*.local' })]);
});
