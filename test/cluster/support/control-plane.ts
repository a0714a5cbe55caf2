// Kubernetes' own control plane on loopback: etcd, the API server and a few controllers. There is no kubelet.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { selfSignedCertificate } from '../../../src/identity/self-signed.ts';
import { connect } from '../../../src/sources/kubernetes/api.ts';
import { requireOwnNetwork } from '../../support/own-network.ts';
import { ETCD } from './etcd.ts';
import { startDaemon, until } from './programs.ts';

const API_PORT = 6443;

/** Writes a kubeconfig for the holder of a token, and returns its path. */
export function writeKubeconfig(folder: string, name: string, token: string) {
  const cluster = { server: `https://127.0.0.1:${API_PORT}`, 'certificate-authority': 'cert.pem' };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'test', cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: name } }],
  };
  const path = join(folder, `${name}.kubeconfig`);
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  return path;
}

export async function startKubernetes() {
  requireOwnNetwork();
  const folder = mkdtempSync(join(tmpdir(), 'cluster-test-'));
  const file = (name: string, content?: string) => {
    if (content) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const { certificate, key } = await selfSignedCertificate(['127.0.0.1']);
  const signing = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' });
  const token = randomUUID();
  const kubeconfig = writeKubeconfig(folder, 'admin', token);
  const start = (command: string, flags: Record<string, string | number | boolean>) =>
    startDaemon(
      command,
      Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      { log: file(`${command}.log`) },
    );
  const apiServerFlags = {
    'etcd-servers': ETCD,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': API_PORT,
    'endpoint-reconciler-type': 'none',
    'tls-cert-file': file('cert.pem', certificate),
    'tls-private-key-file': file('key.pem', key),
    'token-auth-file': file('tokens.csv', `${token},admin,admin,system:masters\n`),
    'authorization-mode': 'RBAC',
    'service-account-key-file': file('signing.pem', String(signing)),
    'service-account-signing-key-file': file('signing.pem'),
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-cluster-ip-range': '10.96.0.0/12',
    // So that a test's Pod needs no ServiceAccount object, and so that etcd can be read as JSON.
    'disable-admission-plugins': 'ServiceAccount',
    'storage-media-type': 'application/json',
  };
  const etcd = start('etcd', {
    'data-dir': file('etcd'),
    'listen-client-urls': ETCD,
    'advertise-client-urls': ETCD,
    'listen-peer-urls': 'http://127.0.0.1:2380',
    'unsafe-no-fsync': true,
  });

  const api = connect(kubeconfig);
  let apiServer: ReturnType<typeof startDaemon> | undefined;
  let controllers: typeof apiServer;
  const kubernetes = {
    folder,
    async startApiServer() {
      if (!apiServer || apiServer.hasEnded()) apiServer = start('kube-apiserver', apiServerFlags);
      await until('the API server', async () => (await api.open('GET', '/readyz', undefined, {})).resume()).catch(
        () => {
          throw new Error(
            `the API server did not start:\n${readFileSync(file('kube-apiserver.log'), 'utf8').slice(-3000)}`,
          );
        },
      );
      controllers ??= start('kube-controller-manager', {
        kubeconfig,
        controllers: 'endpointslice-controller,endpointslice-mirroring-controller,serviceaccount-controller',
        'leader-elect': false,
        'secure-port': 0,
        'kube-api-qps': 500,
        'kube-api-burst': 500,
      });
    },
    /** The controllers go too, since they would wait for up to half a minute before they look for it again. */
    async stopApiServer() {
      await Promise.all([apiServer?.stop('SIGKILL'), controllers?.stop('SIGKILL')]);
      controllers = undefined;
    },
    async stop() {
      await Promise.all([kubernetes.stopApiServer(), etcd.stop('SIGKILL')]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await kubernetes.startApiServer().catch(async (error) => Promise.reject((await kubernetes.stop()) ?? error));
  return kubernetes;
}
