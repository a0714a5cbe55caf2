import { it } from 'vitest';
import {
  insert,
  mergeCluster,
  mergeHost,
  mergeManager,
  mergeRoute,
  onGateway,
  onResponse,
  onWeb,
  ruleTester,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('conflicting-patches');

const header = (value, more = {}) => ({ response_headers_to_add: [{ header: { key: 'x-team', value }, ...more }] });

it('stands on the patch whose field is overwritten', () => {
  const two = [
    onGateway(mergeManager({ xff_num_trusted_hops: 1 }), 'a'),
    onGateway(mergeManager({ xffNumTrustedHops: 2 }), 'b'),
  ];
  fires(two, [
    'warning EnvoyFilter/istio-system/a:',
    'xff_num_trusted_hops to 1',
    'istio-system/b runs later and sets it to 2',
  ]);
});

it('only informs of a narrower override', () => {
  const everywhere = onGateway(mergeManager({ server_name: 'a' }, 'SIDECAR_INBOUND'), 'all', {
    workloadSelector: undefined,
  });
  fires([everywhere, onWeb(mergeManager({ server_name: 'b' }, 'SIDECAR_INBOUND'))], ['info']);
});

it("sees one header from two filters, from two routes' edits, and from one of each", () => {
  const sets = (name) => onGateway(insert(onResponse(name, `h:headers():replace("X-Team", "${name}")`)), name);
  fires([sets('a'), sets('b')], ['istio-system/b:', '"x-team"', 'istio-system/a runs later']);
  fires([onGateway(mergeHost(header('1')), 'a'), onGateway(mergeRoute(header('2')), 'b')], ['sent twice']);
  fires([onGateway(mergeHost(header('1')), 'a'), sets('b')], ['istio-system/a:', 'overwrites']);
});

it('is quiet for equal values and for other targets', () => {
  isQuiet([onGateway(mergeManager({ server_name: 'a' }), 'a'), onGateway(mergeManager({ server_name: 'a' }), 'b')]);
  isQuiet([
    onGateway(mergeCluster({ connect_timeout: '1s' }), 'a'),
    onGateway(mergeCluster({ connect_timeout: '2s' }, { portNumber: 5432 }), 'b'),
  ]);
});
