import { it } from 'vitest';
import {
  insert,
  mergeCluster,
  mergeManager,
  mergeRoute,
  onGateway,
  onRequest,
  onResponse,
  ruleTester,
  WEB,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('native-api');

it('prints the YAML that does the same', () => {
  fires(onGateway(mergeRoute({ route: { timeout: '3s' } })), ['info', 'VirtualService', '{timeout: "3s"}']);
  fires(onGateway(mergeCluster({ connect_timeout: '1s' })), [
    `{host: "${WEB}", trafficPolicy: {connectionPool: {tcp: {connectTimeout: "1s"}}}}`,
  ]);
  fires(onGateway(mergeManager({ xff_num_trusted_hops: 2 })), ['{gatewayTopology: {numTrustedProxies: 2}}']);
  fires(onGateway(insert(onResponse('a', 'h:headers():replace("x-frame-options", "DENY")'))), [
    '{headers: {response: {set: {x-frame-options: "DENY"}}}}',
  ]);
});

it('is quiet for what only a patch can do', () => {
  isQuiet(
    onGateway([mergeCluster(), insert(onRequest('a', 'if h:headers():get("a") then h:headers():add("b", "1") end'))]),
  );
});
