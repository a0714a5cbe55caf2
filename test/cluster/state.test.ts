// What the control plane keeps in the cluster.
import { randomBytes } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { Compiler } from '../../src/compile/compiler.ts';
import { createRoots } from '../../src/identity/authority.ts';
import { CaRoll, resumedCa } from '../../src/identity/ca-roll.ts';
import { FactStore } from '../../src/kubernetes/fact-store.ts';
import { SharedRoll } from '../../src/kubernetes/shared-roll.ts';
import { sharedRoots } from '../../src/kubernetes/shared-roots.ts';
import { SECRETS, stateSecret } from '../../src/kubernetes/state-secret.ts';
import { keepCa } from '../../src/server/ca-keeper.ts';
import { glassmesh } from '../support/cli.ts';
import { useCluster } from './support/cluster.ts';

const { api, kubeconfig, kubectl } = useCluster();

async function openStore() {
  const reported: string[] = [];
  const store = new FactStore(api, ({ code }) => reported.push(code));
  onTestFinished(() => store.stop());
  await store.synced;
  return { store, reported, write: (...edits) => store.write(new Map(edits), AbortSignal.timeout(60_000)) };
}
const removeFacts = () =>
  kubectl(['delete', 'secrets', '-n', 'istio-system', '--field-selector=type=glassmesh/accepted']);

test('of many that make a CA at once, all get the same', async () => {
  await kubectl(['delete', 'secret', '-n', 'istio-system', 'glassmesh-ca', '--ignore-not-found']);
  const all = await Promise.all(Array.from({ length: 4 }, () => sharedRoots(api)));
  for (const roots of all) expect(roots).toEqual(await sharedRoots(api));
});

test("two writers keep each other's facts, and one that is too large is reported and costs no other", async () => {
  await removeFacts();
  onTestFinished(removeFacts);
  const [one, other] = [await openStore(), await openStore()];
  const many = (prefix: string) => Array.from({ length: 2000 }, (_, n) => [`workload ${prefix}${n}`, '{}']);
  const long = JSON.stringify('compressible '.repeat(200_000));
  await Promise.all([one.write(...many('a'), ['object long', long], ['object huge', '1']), other.write(...many('b'))]);
  await one.write(
    ['object huge', JSON.stringify(randomBytes(1_100_000).toString('base64'))],
    ['workload a0', undefined],
  );
  await expect.poll(() => other.store.facts.size).toBe(4000);
  expect(other.store.facts.get('object long') === long).toBe(true);
  expect([other.store.facts.has('object huge'), one.reported]).toEqual([false, ['state-too-large']]);
});

test('state of a later release stops the start, and is left as it is', async () => {
  onTestFinished(removeFacts);
  const secret = stateSecret('accepted', 'glassmesh-accepted-x', {});
  secret.metadata.annotations['glassmesh/format'] = '2';
  await api.call('POST', SECRETS, secret);
  const { status, stderr } = await glassmesh(['serve', '--kubeconfig', kubeconfig]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('has format 2, and this release reads up to 1')]);
});

test('reads the facts that the first release wrote', async () => {
  await removeFacts();
  onTestFinished(removeFacts);
  const data = { a: 'd29ya2xvYWQgWyJzaG9wIl0KeyJoZWxkIjp7fSwicmVmdXNpbmciOltdfQ==', b: btoa('damaged') };
  const metadata = { name: 'glassmesh-accepted-a', annotations: { 'glassmesh/format': '1' } };
  await api.call('POST', SECRETS, { metadata, type: 'glassmesh/accepted', data });
  const { store, reported } = await openStore();
  expect([[...store.facts], reported]).toEqual([
    [['workload ["shop"]', '{"held":{},"refusing":[]}']],
    ['state-damaged'],
  ]);
});

test('a replica that starts during a roll takes up its step, and moves on with the others', async () => {
  const removeRoll = () =>
    kubectl(['delete', 'secret', '-n', 'istio-system', 'glassmesh-ca-roll', '--ignore-not-found']);
  await removeRoll();
  onTestFinished(removeRoll);
  const [roots, { mesh: signer }] = await Promise.all([sharedRoots(api), createRoots()]);
  const next = { signer, chain: '', roots: [signer.certificate] };
  const reported = [];
  const startReplica = async (ca?: typeof next) => {
    const store = new SharedRoll(api, (failure) => reported.push(failure));
    onTestFinished(() => store.stop());
    await store.synced;
    // No step ends by itself within the test.
    const builtIn = { signer: roots.mesh, chain: '', roots: [roots.mesh.certificate] };
    const roll = new CaRoll(ca ? resumedCa(store.kept.value, ca, builtIn) : builtIn, 3600);
    roll.moveTo(next);
    onTestFinished(keepCa(new Compiler({ target: 'glassmesh' }).db, roll, store, (failure) => reported.push(failure)));
    return { roll, store };
  };
  const first = await startReplica();
  await expect.poll(() => first.store.kept.value).toEqual(first.roll.record);
  const second = await startReplica(next);
  const both = [roots.mesh.certificate, signer.certificate];
  expect(second.roll.current).toEqual({ signer: roots.mesh, chain: '', roots: both });
  first.roll.catchUp({ certificate: signer.certificate, chain: '', roots: both });
  await expect.poll(() => second.roll.current).toEqual({ ...next, roots: both });
  expect([second.store.kept.value.key, reported]).toEqual([undefined, []]);
});
