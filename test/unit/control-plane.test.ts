import { X509Certificate } from 'node:crypto';
import { status } from '@grpc/grpc-js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Compiler } from '../../src/compile/compiler.ts';
import { Authority, createRoots } from '../../src/identity/authority.ts';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { type PlaneEvent, startControlPlane } from '../../src/server/control-plane.ts';
import { ANY_LOCAL_PORT } from '../../src/server/listen.ts';
import { readText } from '../../src/sources/texts.ts';
import { deployment, gateway, service, toYaml } from '../support/manifests.ts';
import { request } from '../support/requests.ts';
import { XdsClient } from '../support/xds-client.ts';

const INGRESS = 'istio-ingressgateway.istio-system';
const SDS_PATH = '/envoy.service.secret.v3.SecretDiscoveryService/StreamSecrets';
const [first, second] = await Promise.all([selfSignedCertificate(['a.test']), selfSignedCertificate(['b.test'])]);

const secret = (name: string, { certificate, key } = first) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'istio-system' },
  stringData: { 'tls.crt': certificate, 'tls.key': key },
});
const https = gateway([
  {
    port: { number: 443, name: 'https', protocol: 'HTTPS' },
    hosts: ['*'],
    tls: { mode: 'SIMPLE', credentialName: 'named' },
  },
]);

async function start(options = {}) {
  const inputs = readText(
    toYaml([service('web'), deployment('web-v1'), deployment('api'), https, secret('named'), secret('other')]),
  );
  const compiler = new Compiler({ target: 'glassmesh' });
  const events: PlaneEvent[] = [];
  const onEvent = (event: PlaneEvent) => events.push(event);
  const plane = await startControlPlane({
    compiler,
    inputs,
    changes: inputs.changes,
    plaintextXds: ANY_LOCAL_PORT,
    onEvent,
    ...options,
  });
  onTestFinished(() => plane.close());

  /** What an Envoy would take from its bootstrap. */
  async function papersOf(id: string) {
    const { node, staticResources } = await plane.bootstrapFor(compiler.proxies().find((proxy) => proxy.id === id));
    const {
      tlsCertificates: [own],
      validationContext,
    } = staticResources.clusters[0].transportSocket.typedConfig.commonTlsContext;
    return {
      node,
      credential: {
        certificate: own.certificateChain.inlineString,
        key: own.privateKey.inlineString,
        root: validationContext.trustedCa.inlineString,
      },
    };
  }
  function connect(papers: { node: object; credential?: object; path?: string }) {
    const client = new XdsClient(
      (papers.credential ? plane.xds : plane.plaintextXds).port,
      papers.path ? 'sotw' : 'delta',
      papers as never,
    );
    onTestFinished(() => client.close());
    return client;
  }
  const admin = (path: string, headers = {}) => request(new URL(plane.url).host, `/api/v1/${path}`, { headers });
  return { plane, events, papersOf, connect, admin };
}

const certificateIn = (received) => received.resources.default.tlsCertificate.certificateChain.inlineString;

describe('admission', () => {
  test("a credential is of no use with another proxy's node", async () => {
    const { papersOf, connect, events } = await start();
    const [web, api] = [await papersOf('web-v1.default'), await papersOf('api.default')];
    const claims = [
      api.node,
      { ...web.node, id: web.node.id.replace('sidecar', 'router') },
      { ...web.node, metadata: { ...web.node.metadata, SERVICE_ACCOUNT: 'api' } },
      { ...web.node, metadata: { ...web.node.metadata, INSTANCE_IPS: api.node.metadata.INSTANCE_IPS } },
    ];
    for (const node of claims) {
      const client = connect({ node, credential: web.credential });
      client.ask('secrets', { names: ['default'] });
      expect([(await client.status).code, client.inbox]).toEqual([status.PERMISSION_DENIED, []]);
    }
    expect(events).toContainEqual({
      type: 'diagnostic',
      diagnostic: expect.objectContaining({ code: 'proxy-refused' }),
    });
  });

  test("no certificate, a foreign CA's and a workload's own all fail the handshake", async () => {
    const { papersOf, connect, events } = await start();
    const { node, credential } = await papersOf('web-v1.default');
    const issued = await connect({ node, credential }).subscribe('secrets', { names: ['default'] });
    const identity = {
      role: 'sidecar',
      namespace: 'default',
      name: 'web-v1',
      serviceAccount: 'web',
      ips: [node.metadata.INSTANCE_IPS],
    };
    const pairs = [
      {},
      await new Authority(await createRoots()).proxyCredential(identity as never),
      { certificate: certificateIn(issued), key: issued.resources.default.tlsCertificate.privateKey.inlineString },
    ];
    for (const pair of pairs) {
      const client = connect({ node, credential: { ...pair, root: credential.root } });
      client.ask('clusters');
      expect([(await client.status).code, client.inbox]).toEqual([status.UNAVAILABLE, []]);
    }
    expect(JSON.stringify(events)).toContain('a TLS handshake for xDS failed');
  });

  test('a pod that leaves the mesh loses its streams, and cannot come back', async () => {
    const { plane, papersOf, connect } = await start();
    const papers = await papersOf('api.default');
    const client = connect(papers);
    await client.subscribe('secrets', { names: ['default'] });
    await plane.apply([{ type: 'delete', kind: 'Pod', id: 'Pod/default/api' }]);
    expect((await client.status).code).toBe(status.PERMISSION_DENIED);
    const again = connect(papers);
    again.ask('clusters');
    expect((await again.status).details).toContain('the mesh has no pod api.default');
  });

  test.each(['admin', 'plaintextXds'])('%s listens on loopback alone', async (option) => {
    await expect(start({ [option]: { host: '0.0.0.0', port: 0 } })).rejects.toThrow('has no authentication');
  });
});

describe('secrets', () => {
  test("a certificate says what the Pod does, whatever the node's labels, and is renewed before it ends", async () => {
    const { papersOf, connect } = await start({ certificateLifetimeSeconds: 4 });
    const { node, credential } = await papersOf('web-v1.default');
    const metadata = { ...node.metadata, WORKLOAD_NAME: 'x/ns/bank/', LABELS: { app: 'bank' } };
    const client = connect({ node: { ...node, metadata }, credential, path: SDS_PATH });
    const issued = await client.subscribe('secrets', { names: ['default', 'ROOTCA'] });
    const certificate = new X509Certificate(certificateIn(issued));
    expect(certificate).toMatchObject({
      subjectAltName: 'URI:spiffe://cluster.local/ns/default/sa/web',
      subject: 'OU=web-v1:default:web:v1',
    });
    expect(
      certificate.verify(
        new X509Certificate(issued.resources.ROOTCA.validationContext.trustedCa.inlineString).publicKey,
      ),
    ).toBe(true);
    const renewed = await client.take();
    expect(renewed.names).toEqual(['default']);
    const next = new X509Certificate(certificateIn(renewed));
    expect(Date.parse(next.validTo)).toBeGreaterThan(Date.parse(certificate.validTo));
  });

  test('a gateway gets the Secrets that its config names, as they change, and no others', async () => {
    const { plane, papersOf, connect } = await start();
    const client = connect(await papersOf(INGRESS));
    const keyIn = (received) => atob(received.resources['kubernetes://named'].tlsCertificate.privateKey.inlineBytes);
    const received = await client.subscribe('secrets', { names: ['kubernetes://named', 'kubernetes://other'] });
    expect([keyIn(received), received.removed]).toEqual([first.key, ['kubernetes://other']]);
    const rollout = plane.apply(
      readText(toYaml(secret('named', second))).changes.filter(({ kind }) => kind === 'Secret'),
    );
    expect(keyIn(await client.take())).toBe(second.key);
    expect((await rollout).took).toEqual([INGRESS]);
  });

  test("a sidecar gets no gateway's Secret", async () => {
    const { papersOf, connect } = await start();
    const names = ['kubernetes://istio-system/named', 'kubernetes://named'];
    expect(await connect(await papersOf('api.default')).subscribe('secrets', { names })).toMatchObject({
      names: [],
      removed: names,
    });
  });

  test("a file's secret is its path: the control plane reads nothing", async () => {
    const { papersOf, connect } = await start();
    const name = `file-root:${import.meta.filename}`;
    const { resources } = await connect(await papersOf('api.default')).subscribe('secrets', { names: [name] });
    expect(resources[name]).toEqual({ name, validationContext: { trustedCa: { filename: import.meta.filename } } });
  });

  test('plaintext xDS has config and never a secret', async () => {
    const { papersOf, connect } = await start();
    const client = connect({ node: (await papersOf(INGRESS)).node });
    expect((await client.subscribe('listeners')).names).toEqual(['0.0.0.0_8443']);
    expect(
      (await client.subscribe('secrets', { names: ['*', 'default', 'ROOTCA', 'kubernetes://named'] })).names,
    ).toEqual([]);
  });
});

describe('the admin API', () => {
  test('refuses what a web page could send', async () => {
    const { admin, plane } = await start();
    for (const headers of [
      { host: 'rebound.test' },
      { host: '127.0.0.1.rebound.test' },
      { origin: 'http://page.test' },
      { origin: 'null' },
    ]) {
      expect((await admin('proxies', headers)).status).toBe(403);
    }
    for (const headers of [{}, { host: 'localhost:1' }, { origin: plane.url }]) {
      expect((await admin('proxies', headers)).json).toEqual(['api.default', INGRESS, 'web-v1.default']);
    }
  });

  test('shows certificates and never a key', async () => {
    const { admin, papersOf, connect } = await start();
    await connect(await papersOf(INGRESS)).subscribe('secrets', { names: ['default', 'kubernetes://named'] });
    const answers = await Promise.all(
      ['secrets', 'config', 'status', 'explain'].map((path) => admin(`${path}?proxy=${INGRESS}`)),
    );
    expect(answers.map((answer) => answer.status)).toEqual([200, 200, 200, 200]);
    expect(answers[0].json).toContainEqual(
      expect.objectContaining({ name: 'kubernetes://named', subjectAltNames: 'DNS:a.test' }),
    );
    expect(answers[0].json).toContainEqual(expect.objectContaining({ name: 'default', type: 'Cert Chain' }));
    for (const { body } of answers)
      for (const telltale of ['PRIVATE KEY', btoa(first.key), 'privateKey']) expect(body).not.toContain(telltale);
  });
});
