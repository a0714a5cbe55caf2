import { expect, it } from 'vitest';
import {
  besides,
  findings,
  lua,
  MANAGER,
  onGateway,
  onWeb,
  patch,
  ROUTER,
  ruleTester,
  typed,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('filter-after-router');

const added = (more = {}) => onGateway(patch('HTTP_FILTER', 'ADD', { context: 'GATEWAY' }, lua('stamp'), more));

it('is the only error for an ADD with a filterClass', () => {
  fires(added({ filterClass: 'AUTHZ' }), [
    'error',
    '"stamp" after the router',
    'filterClass',
    'INSERT_BEFORE',
    '0.0.0.0_8080',
  ]);
  expect(findings(added({ filterClass: 'AUTHZ' }))).toHaveLength(1);
});

it('covers INSERT_AFTER and network filters', () => {
  fires(onWeb(patch('HTTP_FILTER', 'INSERT_AFTER', besides(ROUTER, 'SIDECAR_INBOUND'), lua('stamp'))), [
    'virtualInbound',
  ]);
  const limit = {
    name: 'limit',
    typed_config: typed('filters.network.connection_limit.v3.ConnectionLimit', {
      stat_prefix: 'a',
      max_connections: 1,
    }),
  };
  fires(onGateway(patch('NETWORK_FILTER', 'ADD', { context: 'GATEWAY' }, limit)), [`filter.name: ${MANAGER}`]);
});

it('is quiet where glassmesh places the class, but not without one', () => {
  isQuiet(added({ filterClass: 'AUTHZ' }), { target: 'glassmesh' });
  fires(added(), ['after the router'], { target: 'glassmesh' });
});
