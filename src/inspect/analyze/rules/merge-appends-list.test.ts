import { expect, it } from 'vitest';
import {
  findings,
  mergeCluster,
  mergeHost,
  mergeManager,
  onGateway,
  patch,
  ruleTester,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('merge-appends-list');

it('is the only error when Envoy rejects the result', () => {
  const twice = onGateway(mergeManager({ upgrade_configs: [{ upgrade_type: 'websocket', enabled: false }] }));
  fires(twice, ['error', '1 entry into 2', 'on the route', 'MERGE_AND_REPLACE_LIST does nothing on filters']);
  expect(findings(twice)).toHaveLength(1);
});

it('warns where the old entries win', () => {
  fires(onGateway(mergeCluster({ circuit_breakers: { thresholds: [{ max_connections: 5 }] } })), [
    'warning',
    'first entry of a priority',
    'DestinationRule',
  ]);
});

it('only informs where one more entry is usual', () => {
  fires(onGateway(mergeManager({ upgrade_configs: [{ upgrade_type: 'CONNECT' }] })), ['info']);
});

it('is quiet for a list that was empty, or that is replaced', () => {
  isQuiet(onGateway(mergeHost({ response_headers_to_remove: ['a'] })));
  isQuiet(
    onGateway(
      patch('CLUSTER', 'MERGE_AND_REPLACE_LIST', {}, { circuit_breakers: { thresholds: [{}, { priority: 'HIGH' }] } }),
    ),
    { target: 'glassmesh' },
  );
});
