import { expect, onTestFinished, test } from 'vitest';
import { egressRule } from '../support/early.ts';
import { useCluster } from './support/cluster.ts';
import { startReplica } from './support/replica.ts';

const cluster = useCluster();
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const NAME = 'egressrules.config.istio.io';
const ACCOUNT = 'system:serviceaccount:istio-system:glassmesh';

test('a kind whose CRD comes after the start is read', async () => {
  expect(await cluster.kubectl(['auth', 'can-i', 'watch', 'crd', '--as', ACCOUNT])).toMatch(/^yes/);
  const { metadata, spec } = await cluster.api.call('GET', `${CRDS}/${NAME}`);
  await cluster.kubectl(['delete', 'crd', NAME]);
  await cluster.createNamespace('late');
  const replica = await startReplica({ webhooks: true });
  onTestFinished(() => replica.stop());

  const { labels, annotations } = metadata;
  await cluster.api.call('POST', CRDS, { metadata: { name: NAME, labels, annotations }, spec });
  await cluster.untilCrdsAreServed();
  await cluster.apply(egressRule('api', 'late.test', { https: 443 }), 'late');
  onTestFinished(() => cluster.kubectl(['delete', 'egressrules', '--all', '-n', 'late']));
  const accepted = 'jsonpath={..conditions[?(@.type=="Accepted")].status}';
  await expect.poll(() => cluster.kubectl(['get', 'egressrules', '-n', 'late', '-o', accepted])).toBe('True');
});
