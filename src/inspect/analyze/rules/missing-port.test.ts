import { it } from 'vitest';
import { edgeRoutes, istio, meshRoutes, ruleTester, service, toWeb } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('missing-port');

const api = service('api', { http: 9080, 'http-admin': 9090 });

it('gives the Service port for a target port', () => {
  fires(meshRoutes([{ route: toWeb({ port: { number: 8080 } }) }]), ['a target port', 'port.number to 80']);
});

it("lists the ports where none is named and the listener's is wrong", () => {
  fires(
    [api, edgeRoutes('api', [{ route: toWeb({ host: 'api' }) }], { hosts: ['api.example.com'] })],
    ['names no port', 'one of 9080, 9090'],
  );
});

it("is quiet for a service's routes to itself, on any port", () => {
  isQuiet([api, meshRoutes([{ route: toWeb({ host: 'api' }) }], 'api', { hosts: ['api'] })]);
});

it('covers the port of a match at a gateway, and of port-level settings', () => {
  const matching = (port) => edgeRoutes('api', [{ match: [{ port }], route: toWeb() }], { hosts: ['api.example.com'] });
  const settings = (number) =>
    istio('DestinationRule', 'web', {
      host: 'web',
      trafficPolicy: { portLevelSettings: [{ port: { number }, loadBalancer: { simple: 'RANDOM' } }] },
    });
  fires(matching(8080), ['warning', 'are on 80']);
  fires(settings(8080), ['warning DestinationRule', 'has only 80']);
  isQuiet([matching(80), settings(80)]);
});
