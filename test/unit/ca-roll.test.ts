// A control plane that starts while the root is being rolled.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { Compiler } from '../../src/compile/compiler.ts';
import { CaRoll, resumedCa } from '../../src/identity/ca-roll.ts';
import { createCertificate, DAY_SECONDS } from '../../src/identity/certificate.ts';
import { startControlPlane } from '../../src/server/control-plane.ts';
import { StateDir } from '../../src/server/state-dir.ts';
import { readText } from '../../src/sources/texts.ts';
import { temporaryFolder } from '../support/cli.ts';
import { toYaml } from '../support/manifests.ts';

const STEP_MS = 10_000;

const [old, next] = await Promise.all(
  ['old', 'new'].map(async (CN) => {
    const signer = await createCertificate({
      subject: { CN },
      names: [],
      uses: ['signing'],
      lifetimeSeconds: DAY_SECONDS,
    });
    return { signer, chain: '', roots: [signer.certificate] };
  }),
);
const nameOf = (pem: string) => new X509Certificate(pem).subject.split('=').at(-1);
const stepOf = ({ certificate, roots }) => `${nameOf(certificate)} under ${roots.map(nameOf)}`;

const inputWith = (ca) =>
  readText(
    toYaml({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'cacerts', namespace: 'istio-system' },
      stringData: { 'tls.crt': ca.signer.certificate, 'tls.key': ca.signer.key, 'ca.crt': ca.signer.certificate },
    }),
  );

/** Runs a control plane for a while, and gives the step that it stored. */
async function run(state: StateDir, ca, { changeTo = undefined, milliseconds = 0 } = {}) {
  const inputs = ca ? inputWith(ca) : readText('');
  const compiler = new Compiler({ target: 'glassmesh' });
  const plane = await startControlPlane({ compiler, inputs, changes: inputs.changes, state });
  if (changeTo) compiler.apply(inputWith(changeTo).changes);
  vi.advanceTimersByTime(milliseconds);
  const served = plane.agentRoots();
  const closed = plane.close();
  await vi.advanceTimersByTimeAsync(100);
  await closed;
  const record = await state.read('roll');
  expect(served.endsWith(record.roots.join(''))).toBe(true);
  return stepOf(record);
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
});

test('each restart takes its step again in full, and keeps a key only while the input lacks it', async () => {
  const state = new StateDir(temporaryFolder());
  const holdsKey = () => readFileSync(join(state.path, 'roll.state'), 'utf8').includes('PRIVATE KEY');
  expect([await run(state, old), holdsKey()]).toEqual(['old under old', false]);
  expect([await run(state, old, { changeTo: next }), holdsKey()]).toEqual(['old under old,new', true]);
  expect(await run(state, next, { milliseconds: STEP_MS - 1000 })).toBe('old under old,new');
  expect([await run(state, next, { milliseconds: STEP_MS }), holdsKey()]).toEqual(['new under old,new', false]);
  expect(await run(state, next, { milliseconds: STEP_MS - 1000 })).toBe('new under old,new');
  expect(await run(state, next, { milliseconds: STEP_MS })).toBe('new under new');
});

test('a change while none runs gets an overlap too', async () => {
  const state = new StateDir(temporaryFolder());
  await run(state, undefined);
  expect(await run(state, old)).toBe('Mesh root under Mesh root,old');
  expect(await run(state, old, { milliseconds: 2 * STEP_MS })).toBe('old under old');
  expect(await run(state, next)).toBe('new under old,new');
});

test('a CA that has expired meanwhile signs nothing', () => {
  const record = { ...old.signer, chain: '', roots: old.roots };
  expect(resumedCa(record, next, next).signer).toEqual(old.signer);
  vi.setSystemTime(Date.now() + 2 * DAY_SECONDS * 1000);
  expect(resumedCa(record, next, next).signer).toEqual(next.signer);
});

test('a replica never goes back to the step of one that lags', () => {
  const roll = new CaRoll(old, STEP_MS / 1000);
  roll.moveTo(next);
  const { record } = roll;
  vi.advanceTimersByTime(STEP_MS);
  roll.catchUp(record);
  expect(stepOf(roll.record)).toBe('new under old,new');
});

test('a root that is taken off the list goes at once, unless a roll is under way', () => {
  const roll = new CaRoll(old, STEP_MS / 1000);
  roll.moveTo({ ...next, roots: [...old.roots, ...next.roots] });
  vi.advanceTimersByTime(STEP_MS);
  roll.moveTo(next);
  expect(stepOf(roll.record)).toBe('new under new');
  roll.moveTo(old);
  vi.advanceTimersByTime(STEP_MS);
  roll.moveTo(old);
  expect(stepOf(roll.record)).toBe('old under new,old');
});
