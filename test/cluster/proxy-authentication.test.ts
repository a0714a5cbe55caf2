import 'reflect-metadata';
import { KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectHttp2 } from 'node:http2';
import { gunzipSync } from 'node:zlib';
import { createFileRegistry, fromBinary, fromJson, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { Client, credentials, Metadata, status } from '@grpc/grpc-js';
import {
  BasicConstraintsExtension,
  Pkcs10CertificateRequestGenerator,
  SubjectAlternativeNameExtension,
} from '@peculiar/x509';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WATCH_TRUST } from '../../src/agent/protocol.ts';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { XdsClient } from '../support/xds-client.ts';
import { meshPod, useCluster } from './support/cluster.ts';
import { until } from './support/programs.ts';
import { type Replica, startReplica } from './support/replica.ts';

const cluster = useCluster();
const SERVER_NAME = 'istiod.istio-system.svc';
const CA_SERVICE = createFileRegistry(
  fromBinary(FileDescriptorSetSchema, gunzipSync(readFileSync('generated/istio-1.29/ca.binpb.gz'))),
).getService('istio.v1.auth.IstioCertificateService');

interface Proof {
  token?: string;
  certificate?: string;
  key?: string;
}

let replica: Replica;
let root: string;
const tokens: Record<string, Proof> = {};

/** As Istio's agent makes it, on an RSA key. It asks for more than it may have. */
async function signingRequest(modulusLength = 2048) {
  const algorithm = {
    name: 'RSASSA-PKCS1-v1_5',
    hash: 'SHA-256',
    modulusLength,
    publicExponent: new Uint8Array([1, 0, 1]),
  };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const extensions = [
    new SubjectAlternativeNameExtension([{ type: 'url', value: 'spiffe://cluster.local/ns/bank/sa/default' }]),
    new BasicConstraintsExtension(true),
  ];
  const request = await Pkcs10CertificateRequestGenerator.create({
    name: 'O=bank',
    keys,
    signingAlgorithm: algorithm,
    extensions,
  });
  return {
    csr: request.toString('pem'),
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }) as string,
  };
}

const { csr, key } = await signingRequest();

function createCertificate(proof: Proof, request: object = {}): Promise<string[]> {
  const [{ name, input, output }] = CA_SERVICE.methods;
  const pems = [root, proof.key, proof.certificate].map((pem) => (pem ? Buffer.from(pem) : null));
  const client = new Client(`127.0.0.1:${replica.xds}`, credentials.createSsl(...pems), {
    'grpc.ssl_target_name_override': SERVER_NAME,
    'grpc.enable_http_proxy': 0,
  });
  const metadata = new Metadata();
  if (proof.token) metadata.set('authorization', `Bearer ${proof.token}`);
  return new Promise<string[]>((resolve, reject) =>
    client.makeUnaryRequest(
      `/${CA_SERVICE.typeName}/${name}`,
      (json) => Buffer.from(toBinary(input, fromJson(input, json))),
      (bytes) => fromBinary(output, bytes),
      { csr, ...request },
      metadata,
      (error, response) => (error ? reject(error) : resolve(response.certChain)),
    ),
  ).finally(() => client.close());
}

const certified = async (proof: Proof): Promise<Proof> => ({ certificate: (await createCertificate(proof))[0], key });

function connect({ token, ...pair }: Proof, id: string, { role = 'sidecar', metadata = {}, ip = '10.9.0.1' } = {}) {
  const node = { id: `${role}~${ip}~${id}~x.svc.cluster.local`, metadata };
  const client = new XdsClient(replica.xds, 'delta', {
    node,
    credential: { root, ...pair },
    token,
    serverName: SERVER_NAME,
  });
  onTestFinished(() => client.close());
  return client;
}

async function outcome(...args: Parameters<typeof connect>) {
  const client = connect(...args);
  client.ask('clusters');
  const served = new Promise((resolve) => client.call.once('data', () => resolve('served')));
  return Promise.race([served, client.status.then(({ code }) => status[code])]);
}

const tokenOf = async (namespace: string, pod: string, audience = 'istio-ca'): Promise<Proof> => ({
  token: await cluster.token(
    namespace,
    'default',
    `--audience=${audience}`,
    '--bound-object-kind=Pod',
    `--bound-object-name=${pod}`,
  ),
});

beforeAll(async () => {
  for (const [at, namespace] of ['bank', 'blog'].entries()) {
    await cluster.createNamespace(namespace);
    const inNamespace = (name: string) => ({ name, namespace });
    await cluster
      .create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: inNamespace('default') })
      .catch(() => {});
    await cluster.createPod(meshPod(namespace, 'web', `10.9.${at}.1`, { app: 'web' }));
    await cluster.createPod(meshPod(namespace, 'edge', `10.9.${at}.2`, { edge: namespace }, 'router'));
    const pair = await selfSignedCertificate([`${namespace}.example`]);
    const stringData = { 'tls.crt': pair.certificate, 'tls.key': pair.key };
    await cluster.create({ apiVersion: 'v1', kind: 'Secret', metadata: inNamespace(`${namespace}-tls`), stringData });
    const server = {
      hosts: [`${namespace}.example`],
      port: { number: 8440 + at, name: 'https', protocol: 'HTTPS' },
      tls: { mode: 'SIMPLE', credentialName: `${namespace}-tls` },
    };
    const spec = { selector: { edge: namespace }, servers: [server] };
    await cluster.create({
      apiVersion: 'networking.istio.io/v1',
      kind: 'Gateway',
      metadata: inNamespace('edge'),
      spec,
    });
    for (const pod of ['web', 'edge']) tokens[`${pod}.${namespace}`] = await tokenOf(namespace, pod);
  }
  replica = await startReplica();
  const published = await until('the roots', () =>
    cluster.api.find('/api/v1/namespaces/blog/configmaps/istio-ca-root-cert'),
  );
  root = published.data['root-cert.pem'];
});

afterAll(async () => {
  await replica?.stop();
  for (const namespace of ['bank', 'blog'])
    await cluster.kubectl(['delete', 'pods,gateways.networking.istio.io', '--all', '-n', namespace]);
});

describe("a client built from Istio's definition of the certificate service", () => {
  test("gets a certificate for its token's identity, whatever its request names", async () => {
    const chain = await createCertificate(tokens['web.blog'], {
      validityDuration: '3600',
      metadata: { CertSigner: '' },
    });
    const [leaf, meshRoot] = chain.map((pem) => new X509Certificate(pem));
    expect(leaf).toMatchObject({
      subjectAltName: 'URI:spiffe://cluster.local/ns/blog/sa/default',
      subject: 'OU=web:blog:web:latest',
      ca: false,
    });
    expect(leaf.verify(meshRoot.publicKey)).toBe(true);
    expect(root).toContain(chain[1]);
    expect((Date.parse(leaf.validTo) - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
  });

  test('gets no longer a life than the control plane allows', async () => {
    const [leaf] = await createCertificate(tokens['web.blog'], { validityDuration: '315360000' });
    expect((Date.parse(new X509Certificate(leaf).validTo) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
  });

  test('is refused without a credential of the mesh, for another identity, and with an unusable request', async () => {
    const refusal = (...args: Parameters<typeof createCertificate>) =>
      createCertificate(...args).catch(({ code }) => status[code]);
    const web = tokens['web.blog'];
    expect(await refusal({})).toBe('UNAUTHENTICATED');
    expect(await refusal({ token: `${web.token.slice(0, -8)}AAAAAAAA` })).toBe('UNAUTHENTICATED');
    expect(await refusal(await tokenOf('blog', 'web', 'another-audience'))).toBe('UNAUTHENTICATED');
    expect(await refusal(await selfSignedCertificate(['web']))).toBe('UNAUTHENTICATED');
    expect(
      await refusal(web, { metadata: { ImpersonatedIdentity: 'spiffe://cluster.local/ns/bank/sa/default' } }),
    ).toBe('PERMISSION_DENIED');
    expect(await refusal(web, { csr: 'hello' })).toBe('INVALID_ARGUMENT');
    expect(await refusal(web, { csr: (await signingRequest(1024)).csr })).toBe('INVALID_ARGUMENT');
    expect(await refusal(web, { csr: 'x'.repeat(20_000) })).toBe('RESOURCE_EXHAUSTED');
  });
});

describe('xDS', () => {
  test('a token, and the certificate that it gets, are good for their own pod alone', async () => {
    for (const proof of [tokens['web.blog'], await certified(tokens['web.blog'])]) {
      expect(await outcome(proof, 'web.blog')).toBe('served');
      expect(await outcome(proof, 'web.bank')).toBe('PERMISSION_DENIED');
      // It has the same service account.
      expect(await outcome(proof, 'edge.blog', { role: 'router', ip: '10.9.1.2' })).toBe('PERMISSION_DENIED');
      expect(await outcome(proof, 'nobody.blog')).toBe('PERMISSION_DENIED');
    }
    expect(await outcome({}, 'web.blog')).toBe('UNAUTHENTICATED');
  });

  test('role, labels and address come from the Pod, whatever the node says', async () => {
    const claims = { role: 'router', ip: '10.9.0.2', metadata: { LABELS: { edge: 'bank' } } };
    const listenersOf = async (id: string) => (await connect(tokens[id], id, claims).subscribe('listeners')).names;
    expect(await listenersOf('edge.blog')).toEqual(['0.0.0.0_8441']);
    const sidecars = await listenersOf('web.blog');
    expect(sidecars).toContain('virtualInbound');
    expect(sidecars).not.toContain('0.0.0.0_8440');
  });

  test("a gateway gets its own Secret, no other namespace's, and no key that the control plane made", async () => {
    const names = ['kubernetes://blog-tls', 'kubernetes://bank-tls', 'kubernetes://bank/bank-tls', 'default', 'ROOTCA'];
    const secretsOf = async (id: string) => (await connect(tokens[id], id).subscribe('secrets', { names })).names;
    expect(await secretsOf('edge.blog')).toEqual(['ROOTCA', 'kubernetes://blog-tls']);
    expect(await secretsOf('web.blog')).toEqual(['ROOTCA']);
  });

  test('a connection whose certificate has expired opens no further stream, and is closed', async () => {
    const [certificate] = await createCertificate(tokens['web.blog'], { validityDuration: '4' });
    const session = connectHttp2(`https://127.0.0.1:${replica.xds}`, {
      ca: root,
      servername: SERVER_NAME,
      cert: certificate,
      key,
    });
    const call = (path: string) => session.request({ ':method': 'POST', ':path': path, 'glassmesh-workload': 'web' });
    const watch = call(WATCH_TRUST).end(Buffer.alloc(5));
    await once(watch, 'data');
    await until('the expiry', () => Date.now() > Date.parse(new X509Certificate(certificate).validTo));
    const closing = once(session, 'goaway');
    const [trailers] = await once(call(WATCH_TRUST).resume(), 'trailers');
    expect(status[trailers['grpc-status']]).toBe('UNAUTHENTICATED');
    await closing;
    session.destroy();
  });

  test('when a pod is deleted, its stream ends and its certificate opens nothing', async () => {
    const proof = await certified(tokens['web.bank']);
    const client = connect(proof, 'web.bank');
    await client.subscribe('clusters');
    await cluster.kubectl(['delete', 'pod', 'web', '-n', 'bank', '--force']);
    await client.status;
    expect(await outcome(proof, 'web.bank')).toBe('PERMISSION_DENIED');
    await expect(createCertificate(proof)).rejects.toMatchObject({ code: status.PERMISSION_DENIED });
  });
});

test('a ConfigMap of roots that is edited or deleted comes back', async () => {
  const path = '/api/v1/namespaces/bank/configmaps/istio-ca-root-cert';
  const stored = async () => (await cluster.api.find(path))?.data['root-cert.pem'];
  await expect.poll(stored).toBe(root);
  await cluster.api.call('PATCH', path, { data: { 'root-cert.pem': 'edited' } });
  await expect.poll(stored).toBe(root);
  await cluster.api.call('DELETE', path);
  await expect.poll(stored).toBe(root);
});
