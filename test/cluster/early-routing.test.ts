import { afterAll, beforeAll, expect, test } from 'vitest';
import { identityOfPod } from '../../src/view/pod-identity.ts';
import { nodeOf } from '../../src/xds/node.ts';
import { destinationPolicy, egressRule, routeRule, toVersion } from '../support/early.ts';
import { type Manifest, service, toYaml } from '../support/manifests.ts';
import { XdsClient } from '../support/xds-client.ts';
import { meshPod, useCluster } from './support/cluster.ts';
import { type Replica, startReplica } from './support/replica.ts';

const cluster = useCluster();
const NAMESPACE = 'early';
const POD = meshPod(NAMESPACE, 'web', '10.11.0.1', { app: 'web', version: 'v1' });
const KINDS = 'routerules,destinationpolicies,egressrules';
let replica: Replica;

const apply = (manifest: Manifest) => cluster.tryKubectl(['apply', '-n', NAMESPACE, '-f', '-'], toYaml(manifest));

beforeAll(async () => {
  await cluster.createNamespace(NAMESPACE);
  await cluster.createPod(POD);
  await cluster.apply(service('web'), NAMESPACE);
  replica = await startReplica({ webhooks: true });
});

afterAll(async () => {
  await cluster.kubectl(['delete', KINDS, '--all', '-n', NAMESPACE]);
  await replica?.stop();
});

test('the webhook refuses a rule whose weights do not add up', async () => {
  const { status, stderr } = await apply(
    routeRule('web', 'web', { route: [toVersion('v1', 50), toVersion('v2', 40)] }),
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/denied the request: .*add up to 90/)]);
});

test('the three kinds reach a proxy, and say so in their status', async () => {
  const objects = [
    routeRule('web', 'web', { route: [toVersion('v1')], http_req_timeout: { simple_timeout: { timeout: '1s' } } }),
    {
      ...destinationPolicy('web', 'web', { loadBalancing: { name: 'RANDOM' } }),
      apiVersion: 'config.istio.io/v1beta1',
    },
    egressRule('api', 'early.test', { https: 443 }),
  ];
  expect(await apply(objects)).toMatchObject({ status: 0 });
  const accepted = () =>
    cluster.kubectl(['get', KINDS, '-n', NAMESPACE, '-o', 'jsonpath={..conditions[?(@.type=="Accepted")].status}']);
  await expect.poll(accepted, { timeout: 60_000, interval: 300 }).toBe('True True True');
  const client = new XdsClient(replica.plaintextXds, 'delta', { node: nodeOf(identityOfPod(POD)) });
  const { names } = await client.subscribe('clusters').finally(() => client.close());
  expect(names).toEqual(
    expect.arrayContaining(['outbound|80|tags-v1|web.early.svc.cluster.local', 'outbound|443||early.test']),
  );
});
