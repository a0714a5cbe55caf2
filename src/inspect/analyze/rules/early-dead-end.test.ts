import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { destinationPolicy, egressRule, routeRule, toVersion } from '../../../../test/support/early.ts';

const { fires, isQuiet } = ruleTester('early-dead-end');
const options = { target: 'glassmesh' } as const;

it('finds a service that is not there', () => {
  fires(
    routeRule('a', 'webb', { route: [toVersion('v1')] }),
    ['warning RouteRule/shop/a', 'did you mean web.shop'],
    options,
  );
  fires(destinationPolicy('a', 'webb', {}), ['DestinationPolicy/shop/a', 'applies to nothing'], options);
  fires(routeRule('a', 'web', { route: [{ destination: { name: 'gone' } }] }), ['error', 'gone.shop', '503'], options);
  fires(routeRule('a', 'web', { mirror: { name: 'gone' } }), ['nothing is mirrored'], options);
});

it('finds labels that no endpoint has', () => {
  fires(routeRule('a', 'web', { route: [toVersion('v2')] }), ['version=v2', 'have version=v1'], options);
});

it('is quiet about a version without traffic, and a host outside', () => {
  isQuiet(routeRule('a', 'web', { route: [toVersion('v1', 100), toVersion('v2', 0)] }), options);
  isQuiet(
    [egressRule('a', 'api.test', { http: 80 }), routeRule('a', '', { destination: { service: 'api.test' } })],
    options,
  );
});
