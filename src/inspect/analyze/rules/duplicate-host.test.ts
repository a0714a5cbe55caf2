import { it } from 'vitest';
import { edgeRoutes, gatewayOf, meshRoutes, ruleTester, server, toWeb, WEB } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('duplicate-host');

const tls = (name, host) => gatewayOf(name, server('HTTPS', 443, [host], { mode: 'SIMPLE', credentialName: name }));

it('stands on the VirtualService that sidecars ignore', () => {
  fires(
    [meshRoutes([{ route: toWeb() }], 'a'), meshRoutes([{ route: toWeb() }], 'b', { hosts: [WEB] })],
    ['VirtualService/shop/b:', 'into VirtualService/shop/a'],
  );
});

it('stands on the Gateway whose server is dropped', () => {
  fires([tls('a', 'a.example.com'), tls('b', 'a.example.com')], ['Gateway/shop/b:', 'TLS host a.example.com']);
  fires(gatewayOf('raw', server('TCP', 80, ['*'])), ['already uses that port for HTTP']);
});

it('is quiet for other hosts, and for VirtualServices that a gateway joins', () => {
  isQuiet([
    tls('a', 'a.example.com'),
    tls('b', 'b.example.com'),
    edgeRoutes('more', [{ match: [{ uri: { prefix: '/a' } }], route: toWeb() }]),
  ]);
});
