import { expect, test } from 'vitest';
import { encode } from '../envoy/encode.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { identityOfNode, nodeOf } from './node.ts';

const read = (node: object) => identityOfNode(Buffer.from(encode('envoy.config.core.v3.Node', node)));
const id = 'sidecar~10.0.0.1~web.shop~shop.svc.cluster.local';

test('an identity survives being announced', () => {
  const identity: ProxyIdentity = {
    id: 'edge.v1.shop',
    name: 'edge.v1',
    namespace: 'shop',
    role: 'gateway',
    ips: ['fd00::1', '10.0.0.1'],
    serviceAccount: 'edge',
    labels: { app: 'edge' },
    annotations: { note: 'café' },
    metadata: { NAMESPACE: 'shop', INSTANCE_IPS: 'fd00::1,10.0.0.1', SERVICE_ACCOUNT: 'edge', ISTIO_VERSION: '1.29.6' },
    proxyConfig: { concurrency: 2 },
    locality: 'eu/a',
  };
  expect(read(nodeOf(identity))).toEqual(identity);
});

test('an id is enough', () => {
  expect(read({ id })).toMatchObject({
    id: 'web.shop',
    role: 'sidecar',
    ips: ['10.0.0.1'],
    serviceAccount: 'default',
    extensions: undefined,
  });
});

test('extensions are names and types, in one list for equal builds', () => {
  const extensions = [
    { name: 'z.filter', category: 'http', typeUrls: ['a.Config', 'a.PerRoute'] },
    { name: 'm.filter' },
  ];
  const [first, second] = [id, id.replace('web', 'api')].map((each) => read({ id: each, extensions }).extensions);
  expect(first).toEqual(['a.Config', 'a.PerRoute', 'm.filter', 'z.filter']);
  expect(second).toBe(first);
});

test.each(['waypoint~10.0.0.1~a.b~c', 'sidecar~nowhere~a.b~c', 'sidecar~10.0.0.1~a~c', ''])(
  'the id "%s" is refused',
  (bad) => {
    expect(() => read({ id: bad })).toThrow('the node id must be');
  },
);

test('the namespace cannot differ from that of the id', () => {
  expect(() => read({ id, metadata: { NAMESPACE: 'bank' } })).toThrow('its NAMESPACE is bank');
});
