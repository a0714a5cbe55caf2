import { expect, it } from 'vitest';
import {
  findings,
  mergeCluster,
  mergeManager,
  mergeRoute,
  onGateway,
  patch,
  ruleTester,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('merge-ignores-zero');

it('gives the value that stays, and what works instead, as the only finding', () => {
  const wrapper = onGateway(mergeManager({ use_remote_address: false }));
  fires(wrapper, ['use_remote_address stays true', 'REPLACE the whole filter']);
  expect(findings(wrapper)).toHaveLength(1);
  fires(onGateway(patch('ROUTE_CONFIGURATION', 'MERGE', {}, { ignorePortInHostMatching: false })), [
    'accepts only MERGE',
  ]);
});

it('covers numbers, enums, empty lists and a field beside others that work', () => {
  fires(onGateway(mergeRoute({ route: { retry_policy: { num_retries: 0 } } })), ['num_retries stays 2']);
  fires(onGateway(mergeCluster({ lb_policy: 'ROUND_ROBIN' })), ['stays "LEAST_REQUEST"', 'DestinationRule']);
  fires(onGateway(mergeManager({ upgrade_configs: [] })), ['stays a list']);
  fires(onGateway(mergeManager({ normalize_path: false, server_name: 'shop' })), ['one field has no effect']);
});

it('is quiet for a zero that is taken, or that is there already', () => {
  isQuiet(onGateway([mergeManager({ generate_request_id: false, merge_slashes: false, stream_idle_timeout: '0s' })]));
});
