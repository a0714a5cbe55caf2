import { expect, test } from 'vitest';
import { startBackend } from '../support/backend.ts';
import { deployment, istio, service } from '../support/manifests.ts';
import { startMesh } from '../support/mesh.ts';
import { exchange } from '../support/requests.ts';

const pod = (name: string, podIP: string) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, labels: { app: name, 'security.istio.io/tlsMode': 'istio' } },
  spec: {
    containers: [
      { name: 'app', image: 'app', ports: [{ containerPort: 9000 }] },
      { name: 'istio-proxy', image: 'proxyv2:1.29.6' },
    ],
  },
  status: { phase: 'Running', podIP, conditions: [{ type: 'Ready', status: 'True' }] },
});

test('pods with IPv6 addresses reach each other, by Service and by address', async () => {
  const web = service('web', { http: 80, tcp: 7000 }, {}, { clusterIP: 'fd00:1::1', ipFamilies: ['IPv6'] });
  const mesh = await startMesh({ app: [pod('client', 'fd00::1'), pod('web', 'fd00:0::2'), web] });
  const { json } = await mesh.request('client', 'http://web/');
  expect([json.pod, json.headers['x-forwarded-client-cert']]).toEqual([
    'web.default',
    expect.stringContaining('spiffe://'),
  ]);
  expect(await exchange(await mesh.connect('client', 'web:7000'), 'ping')).toBe('ping');
  expect((await mesh.request('client', 'http://[fd00::2]:9000/')).json.pod).toBe('web.default');
  expect((await mesh.request('client', 'http://[fd00::2]:9001/')).status).toBe(503);
});

test("a WorkloadEntry on loopback serves a Service, and a Sidecar's own listeners and default endpoint work", async () => {
  const backend = await startBackend('vm');
  const http = (number: number) => ({ number, name: 'http', protocol: 'HTTP' });
  const mesh = await startMesh({
    app: [
      deployment('client'),
      deployment('web', {}, { ports: [{ containerPort: 8080 }] }),
      service('web'),
      service('vm', { http: 81 }),
      istio('WorkloadEntry', 'vm', { address: '127.0.0.1', ports: { http: backend.port }, labels: { app: 'vm' } }),
      istio('Sidecar', 'web', {
        workloadSelector: { labels: { app: 'web' } },
        ingress: [{ port: http(80), defaultEndpoint: '127.0.0.1:8080' }],
      }),
      istio('Sidecar', 'client', {
        workloadSelector: { labels: { app: 'client' } },
        egress: [
          { port: http(81), bind: '127.0.0.1', captureMode: 'NONE', hosts: ['./vm.default.svc.cluster.local'] },
          { hosts: ['./web.default.svc.cluster.local'] },
        ],
      }),
    ],
  });
  expect((await mesh.request('web', 'http://vm:81/')).body).toBe('vm');
  expect((await mesh.request('client', 'http://web/')).json.pod).toBe('web.default');
  expect((await mesh.request('client', 'http://127.0.0.1:81/', { headers: { host: 'vm' } })).body).toBe('vm');
});
