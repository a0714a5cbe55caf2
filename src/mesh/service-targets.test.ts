import { expect, test } from 'vitest';
import { istio, service } from '../../test/support/manifests.ts';
import { pod, SmallMesh } from '../../test/support/small-mesh.ts';
import { serviceTargetsOf } from './service-targets.ts';

function targets(manifest, name: string, ip: string, labels = {}) {
  const found = serviceTargetsOf(new SmallMesh(manifest).db, { namespace: 'default', name, ips: [ip], labels });
  return found.map(({ service, port, targetPort }) => `${service.name}:${port.port}>${targetPort}`);
}

const ports = [
  { name: 'http', port: 80, targetPort: 'web' },
  { name: 'http-again', port: 81, targetPort: 8080 },
  { name: 'tcp', port: 82, targetPort: 'absent' },
];
const web = service('web', {}, {}, { ports });

test('named target ports resolve, and a target port counts once for each protocol', () => {
  expect(targets([web, pod('web-v1', '10.0.0.1')], 'web-v1', '10.0.0.1')).toEqual(['web:80>8080']);
});

test("a proxy without a Pod is matched by its own labels, and a WorkloadEntry by the entry's", () => {
  expect(targets([web], 'stray', '10.0.0.2', { app: 'web' })).toEqual(['web:81>8080']);
  const vm = istio('WorkloadEntry', 'vm', { address: '10.0.0.2', labels: { app: 'web' }, ports: { web: 9000 } });
  expect(targets([web, vm], 'stray', '10.0.0.2')).toEqual(['web:80>9000', 'web:81>8080']);
});

test('a ServiceEntry leads to the pods that it selects', () => {
  const entry = istio('ServiceEntry', 'e', {
    hosts: ['e.example.com'],
    resolution: 'STATIC',
    workloadSelector: { labels: { app: 'web' } },
    ports: [{ number: 443, name: 'tls', protocol: 'TLS', targetPort: 8443 }],
  });
  expect(targets([entry, pod('web-v1', '10.0.0.1')], 'web-v1', '10.0.0.1')).toEqual(['e.example.com:443>8443']);
});
