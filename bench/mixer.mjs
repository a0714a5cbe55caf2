// What Mixer's checks cost on real Envoy, and how many one core decides.   npm run bench:mixer [ROUNDS] [SECONDS]

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:http2';
import { encode } from '../src/envoy/encode.ts';
import { mixerPlansOf } from '../src/generate/listeners.ts';
import { MIXER_IDENTITY, MIXER_NAME } from '../src/mesh/mixer/address.ts';
import { policyOf } from '../src/mixer/policy.ts';
import { TICKET_HEADER } from '../src/view/mixer/facts.ts';
import { resolveProxy } from '../src/view/proxy.ts';
import { viewOf } from '../src/view/view.ts';
import { framed } from '../src/xds/grpc-stream.ts';
import { DENY, quotaRule, REMOTE, ruleWith } from '../test/support/mixer.ts';
import { comparePairs, cpuMicroseconds } from './compare-pairs.mjs';
import { median, report } from './measure.mjs';
import { authority, freePort, sidecarPair } from './pairs.mjs';

const [rounds = 9, seconds = 5] = process.argv.slice(2).map(Number);
const STREAMS = 128;

const whiteList = (metadata) =>
  ruleWith(
    'versions',
    'destination.labels["app"] == "server"',
    ['listchecker', { overrides: ['v1', 'v2'] }],
    ['listentry', { value: 'source.labels["version"]' }],
    { metadata },
  );

const VARIANTS = [
  ['no rule, twin', []],
  ['white list, in the proxy', whiteList()],
  ['denial by a header, in the proxy', ruleWith('header', 'request.headers["x-user"] == "nobody"', DENY)],
  [
    'a rule in Mixer that does not match',
    ruleWith('elsewhere', 'request.url_path == "/coffee"', DENY, undefined, { metadata: REMOTE }),
  ],
  ['white list, in Mixer', whiteList(REMOTE)],
  ['quota', quotaRule('all', 'true', { maxAmount: 1e9, validDuration: '1s' }, { caller: 'source.workload.name' })],
];

const root = authority.mesh.roots.join('');
const replicas = new Map();

async function pairWithMixer(name, objects, ports) {
  const port = await freePort();
  const metadata = { name: MIXER_NAME, namespace: 'istio-system' };
  const pair = await sidecarPair(
    [...objects, { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { addresses: `127.0.0.1:${port}` } }],
    ports,
  );
  const child = fork(new URL('mixer-replica.mjs', import.meta.url), [port], { execArgv: [] });
  const credential = { ...(await authority.workloadCertificate({ spiffeId: MIXER_IDENTITY, unit: 'mixer' })), root };
  child.send({ policy: policyOf(pair.compiler.db), credential });
  await once(child, 'message');
  replicas.set(name, { child, port, compiler: pair.compiler });
  return pair;
}

/** Envoy cannot keep Mixer busy from the same machine, so this client makes the calls that it would. */
async function checksPerCore({ child, port, compiler }) {
  const server = compiler.proxies().find(({ name }) => name === 'server-v1');
  const { ticket } = mixerPlansOf(compiler.db, viewOf(compiler.db, resolveProxy(compiler.db, server)).listeners).find(
    ({ check }) => check,
  ).check;
  const { certificate: cert, key } = await authority.workloadCertificate({
    spiffeId: 'spiffe://cluster.local/ns/default/sa/server',
    unit: 'server',
  });
  const session = connect(`https://127.0.0.1:${port}`, { cert, key, ca: root, checkServerIdentity: () => {} });
  const headers = {
    ':method': 'POST',
    ':path': '/envoy.service.auth.v3.Authorization/Check',
    'content-type': 'application/grpc',
    te: 'trailers',
    [TICKET_HEADER]: JSON.stringify(ticket),
    'x-subject': 'OU=client-v1:default:client:v1',
    'x-client': '10.0.0.1:40000',
  };
  const http = { method: 'GET', path: '/tea', host: 'server', scheme: 'http', protocol: 'HTTP/1.1' };
  const message = Buffer.concat(
    framed([encode('envoy.service.auth.v3.CheckRequest', { attributes: { request: { http } } })]),
  );
  const admitted = Buffer.concat(framed([encode('envoy.service.auth.v3.CheckResponse', { status: {} })]));
  const check = () =>
    new Promise((done, fail) => {
      const stream = session.request(headers).on('error', fail).on('end', done);
      stream.on('data', (answer) => answer.equals(admitted) || fail(new Error('a check was refused'))).end(message);
    });
  const rates = [];
  while (rates.length <= rounds) {
    const [before, deadline] = [cpuMicroseconds(child.pid), performance.now() + seconds * 1000];
    let count = 0;
    const oneByOne = async () => {
      for (; performance.now() < deadline; count++) await check();
    };
    await Promise.all(Array.from({ length: STREAMS }, oneByOne));
    rates.push(count / ((cpuMicroseconds(child.pid) - before) / 1e6));
  }
  session.close();
  return rates.slice(1);
}

try {
  await comparePairs(async function* (ports) {
    yield ['no rule', undefined, await sidecarPair([], ports)];
    for (const [name, objects] of VARIANTS)
      yield [
        name,
        'no rule',
        await (/Mixer|quota/.test(name) ? pairWithMixer(name, objects, ports) : sidecarPair(objects, ports)),
      ];
  });
  const rates = await checksPerCore(replicas.get('white list, in Mixer'));
  report(`Over mutual TLS, ${STREAMS} at a time`, 'median', 'least', 'most');
  report(
    "checks for each second of Mixer's CPU",
    ...[median(rates), Math.min(...rates), Math.max(...rates)].map((rate) => rate.toFixed(0)),
  );
} finally {
  for (const { child } of replicas.values()) child.kill();
}
