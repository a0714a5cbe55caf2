import { it } from 'vitest';
import {
  insert,
  lua,
  mergeCluster,
  mergeRoute,
  onGateway,
  onWeb,
  patch,
  ruleTester,
  WEB,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('patch-matches-nothing');

it('gives the values that were there, and the nearest', () => {
  fires(onGateway(mergeRoute({ stat_prefix: 'a' }, 'mian')), ['found "main"', 'route.name to "main"']);
  fires(onGateway(mergeCluster(undefined, { service: 'web' })), [`to "${WEB}"`]);
  fires(onGateway(insert(lua('a'), 'GATEWAY', { portNumber: 9999 })), ['found 8080']);
});

it('explains that inbound ports are not listeners', () => {
  fires(
    onWeb(
      patch('LISTENER', 'MERGE', { context: 'SIDECAR_INBOUND', listener: { portNumber: 8080 } }, { stat_prefix: 'a' }),
    ),
    ['FILTER_CHAIN'],
  );
});

it('is quiet when the patch applies on some proxies, or another rule knows better', () => {
  isQuiet(onWeb(insert(lua('a'), 'SIDECAR_INBOUND', { portNumber: 8080 }), 'filter', { workloadSelector: undefined }));
  isQuiet(onGateway(insert(lua('a'), 'GATEWAY', { portNumber: 80 })));
});
