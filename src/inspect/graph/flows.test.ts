import { expect, test } from 'vitest';
import { CONNECTIONS, DURATIONS, flowsOf, REQUESTS } from './flows.ts';
import { quantileOf } from './load.ts';

const CALL = {
  source_workload: 'web',
  source_workload_namespace: 'shop',
  destination_service: 'cart',
  destination_workload: 'cart-v1',
  response_code: '200',
};
const MUTUAL = {
  destination_principal: 'spiffe://cluster.local/ns/shop/sa/cart',
  connection_security_policy: 'mutual_tls',
};
const sent = (perSecond: number, labels = {}, name = REQUESTS) => ({
  name,
  perSecond,
  labels: { reporter: 'source', ...CALL, ...labels },
});
const received = (perSecond: number, labels = {}) => sent(perSecond, { reporter: 'destination', ...labels });
const STRANGER = { source_workload: 'unknown' };

test('a call that both ends report counts once', () => {
  expect(flowsOf([sent(10, MUTUAL), received(10, MUTUAL)])).toMatchObject([
    { from: 'web.shop', to: 'cart', requests: 10, mutual: 10, plain: 0 },
  ]);
  expect(flowsOf([sent(10), received(10.2, STRANGER)])).toMatchObject([{ from: 'web.shop', requests: 10, plain: 10 }]);
});

test("what no caller reports is taken from the server's side", () => {
  expect(flowsOf([received(3, MUTUAL)])).toMatchObject([{ from: 'web.shop', requests: 3, mutual: 3 }]);
  expect(flowsOf([sent(10), received(40, STRANGER)])).toMatchObject([
    { requests: 10 },
    { from: undefined, requests: 30 },
  ]);
  expect(flowsOf([sent(10, MUTUAL), received(4, STRANGER)])).toMatchObject([
    { requests: 10 },
    { from: undefined, requests: 4, plain: 4 },
  ]);
});

test("errors are 5xx, gRPC failures and requests without an answer, and a proxy's own answer says nothing of TLS", () => {
  const codes = ['503', '0', '403'].map((response_code) => sent(1, { response_code }));
  const [flow] = flowsOf([sent(5, MUTUAL), sent(1, { ...MUTUAL, grpc_response_status: '14' }), ...codes]);
  expect(flow).toMatchObject({ requests: 9, errors: 3, refusals: 1, mutual: 6, plain: 0 });
});

test('TCP has connections, and no requests', () => {
  expect(flowsOf([sent(2, { response_code: undefined }, CONNECTIONS)])).toMatchObject([
    { connections: 2, requests: 0, errors: 0, plain: 2 },
  ]);
});

test('a quantile is interpolated in its bucket, and stops at the last bound', () => {
  const [flow] = flowsOf(
    Object.entries({ 0.5: 0, 10: 40, 100: 80, '+Inf': 100 }).map(([le, count]) => sent(count, { le }, DURATIONS)),
  );
  expect([0.2, 0.6, 0.99].map((quantile) => quantileOf(flow, quantile))).toEqual([5.25, 55, 100]);
  expect(quantileOf(flowsOf([sent(1)])[0], 0.5)).toBeUndefined();
});
