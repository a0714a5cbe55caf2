// Steady traffic through random edits, good and bad, while `serve` is killed and certificates rotate.
// SOAK_SECONDS sets the length, and SOAK_SEED the edits.
import { X509Certificate } from 'node:crypto';
import { Agent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { createRoots } from '../../src/identity/authority.ts';
import { createCertificate } from '../../src/identity/certificate.ts';
import { startBackend } from '../support/backend.ts';
import { tlsSecret } from '../support/ingress.ts';
import { requireOwnNetwork } from '../support/own-network.ts';
import { request } from '../support/requests.ts';
import * as objects from './support/soak-manifests.ts';
import { startSoakMesh } from './support/soak-mesh.ts';

requireOwnNetwork();
const SECONDS = Number(process.env.SOAK_SECONDS ?? 60);
const SEED = Number(process.env.SOAK_SEED ?? 1);
const BETWEEN_REQUESTS_MS = 40;
const BETWEEN_EDITS_MS = 200;
const EDITS_BETWEEN_RESTARTS = 12;
/** How far the last samples may be above those after the warm-up. */
const ALLOWED_GROWTH = { MB: 5, files: 10 };

const newRoot = async () => (await createRoots()).mesh;
const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const count = (counts: Record<string, number>, key: string) => {
  counts[key] = (counts[key] ?? 0) + 1;
};

test('no request fails, and memory and open files stay flat', { timeout: (SECONDS + 300) * 1000 }, async () => {
  const backends = await Promise.all([startBackend('v0'), startBackend('v1')]);
  onTestFinished(() => void backends.map((backend) => backend.close()));
  const [issuer, firstRoot] = await Promise.all([newRoot(), newRoot()]);
  const newPair = () =>
    createCertificate(
      { subject: {}, names: [{ type: 'dns', value: objects.HOST }], uses: ['server'], lifetimeSeconds: 86_400 },
      issuer,
    );
  const mesh = await startSoakMesh({
    base: objects.base(backends.map(({ port }) => port)),
    link: objects.link(30),
    edge: objects.edgeRoutes(0),
    inner: objects.innerRoutes(0),
    filter: objects.marking(0),
    guard: objects.guard('/0'),
    secret: tlsSecret('edge', await newPair()),
    ca: objects.cacerts(firstRoot, firstRoot),
  });
  onTestFailed(() => console.log(mesh.logs()));

  const tls = { ca: issuer.certificate, servername: objects.HOST };
  const get = (path: string, agent?: Agent) => request(`127.0.0.1:${objects.PORTS.edge}`, path, { tls, agent });
  const untilHeader = (name: string, value: number) =>
    expect.poll(async () => (await get('/')).headers[name]).toBe(String(value));
  const secretsOf = async (proxy: string, name: string) =>
    (await mesh.admin(proxy, `/config_dump?resource=dynamic_active_secrets&name_regex=${name}`)).json.configs[0].secret;
  await untilHeader('round', 0);

  // Each edit waits until it is in force, or has been reported.
  const refused = (name: string, manifest) => mesh.printed(/error\[/, () => mesh.write(name, manifest));
  const taken = (name: string, manifest) => mesh.printed(/ ms\)\n/, () => mesh.write(name, manifest));
  const edits: Record<string, (number: number) => Promise<unknown>> = {
    'a new subset': (number) => taken('inner', objects.innerRoutes(number)).then(() => untilHeader('round', number)),
    'a route': (number) => taken('edge', objects.edgeRoutes(number)).then(() => untilHeader('stamp', number)),
    'a filter': (number) => taken('filter', objects.marking(number)).then(() => untilHeader('mark', number)),
    'a cluster in use': (number) => taken('link', objects.link(30 + number)),
    'another service': (number) => taken('other', objects.entry(`other${number}.test`, [1])),
    async 'a policy'(number) {
      await taken('guard', objects.guard(`/${number}`));
      await expect.poll(async () => (await get(`/${number}`)).status).toBe(403);
    },
    async "the edge's certificate"() {
      const pair = await newPair();
      await taken('secret', tlsSecret('edge', pair));
      await expect
        .poll(async () => JSON.stringify(await secretsOf('edge', 'kubernetes://edge')))
        .toContain(btoa(pair.certificate));
    },
    'bad: Lua that does not parse': (number) => refused('filter', objects.lua(`function ${number}(`)),
    'bad: Lua that only Envoy refuses': (number) => refused('filter', objects.lua(`error("number ${number}")`)),
    'bad: a regex': (number) => refused('edge', objects.edgeRoutes(number, `(${number}`)),
    'bad: a policy': (number) => refused('guard', objects.guard('/', `DENY${number}`)),
    async 'bad: half a file'(number) {
      await refused('inner', `kind: [${number}`);
      await edits['a new subset'](number);
    },
  };

  /** The three saves of docs/certificates.md. Each `next` goes on only if both proxies have taken the last. */
  async function* rollRoots() {
    const everyProxy = async (name: string, holds: (secret) => boolean) =>
      (await Promise.all(objects.PROXIES.map((proxy) => secretsOf(proxy, name)))).every(holds);
    const pemOf = ({ inline_string, inline_bytes }) => inline_string ?? atob(inline_bytes);
    for (let old = firstRoot, next = await newRoot(); ; [old, next] = [next, await newRoot()]) {
      const trusted = (root) => (secret) => pemOf(secret.validation_context.trusted_ca).includes(root.certificate);
      const isSigned = ({ tls_certificate }) =>
        new X509Certificate(pemOf(tls_certificate.certificate_chain)).verify(
          new X509Certificate(next.certificate).publicKey,
        );
      mesh.write('ca', objects.cacerts(old, old, next));
      do yield;
      while (!(await everyProxy('ROOTCA', trusted(next))));
      mesh.write('ca', objects.cacerts(next, old, next));
      do yield;
      while (!(await everyProxy('default', isSigned)));
      mesh.write('ca', objects.cacerts(next, next));
      do yield;
      while (!(await everyProxy('ROOTCA', (secret) => !trusted(old)(secret))));
      count(done, 'a roll of the root');
    }
  }

  const [done, answers]: Record<string, number>[] = [{}, {}];
  let isOver = false;
  onTestFinished(() => {
    isOver = true;
  });
  const clients = [['/', new Agent({ keepAlive: true })], ['/'], ['/admin', new Agent({ keepAlive: true })]] as const;
  const traffic = clients.map(async ([path, agent]) => {
    for (; !isOver; await sleep(BETWEEN_REQUESTS_MS)) {
      const answer = await get(path, agent).then(
        ({ status, headers, body }) => (status > 403 || !headers.mark ? `${status} ${body} ${headers.mark}` : status),
        String,
      );
      count(answers, `${path} ${answer}`);
    }
    agent?.destroy();
  });

  // `serve` is restarted in the first half. In the second, one process lives long enough to show a leak.
  const began = Date.now();
  const progress = () => (Date.now() - began) / (SECONDS * 1000);
  const names = fc.sample(fc.noBias(fc.constantFrom(...Object.keys(edits))), { seed: SEED, numRuns: SECONDS * 5 + 1 });
  const roll = rollRoots();
  const samples: Record<string, number>[] = [];
  for (let number = 1; progress() < 1; number++) {
    await edits[names[number]](number);
    count(done, names[number]);
    await sleep(BETWEEN_EDITS_MS);
    if (progress() > 0.6 && number % 3 === 0) samples.push(await mesh.usage());
    if (progress() < 0.5 && number % EDITS_BETWEEN_RESTARTS === 0) {
      const signal = (number / EDITS_BETWEEN_RESTARTS) % 3 ? 'SIGKILL' : 'SIGTERM';
      await mesh.restartServe(signal, () => mesh.write('inner', objects.innerRoutes(1_000_000 + number)));
      await untilHeader('round', 1_000_000 + number);
      count(done, signal);
    }
    if (number % 5 === 0) await roll.next();
    for (const backend of backends) backend.requests.length = 0;
  }
  isOver = true;
  await Promise.all(traffic);

  const third = Math.ceil(samples.length / 3);
  const usage = Object.keys(samples[0]).map((what) => {
    const values = samples.map((sample) => sample[what]);
    return { what, early: median(values.slice(0, third)), late: median(values.slice(-third)) };
  });
  console.log({ seconds: SECONDS, seed: SEED, done, answers, usage });
  expect(Object.keys(answers).sort()).toEqual(['/ 200', '/admin 403']);
  expect(done.SIGKILL).toBeGreaterThan(0);
  expect(usage.filter(({ what, early, late }) => late - early > ALLOWED_GROWTH[what.split(' ')[1]])).toEqual([]);
});
