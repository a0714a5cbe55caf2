// A large Ingress input: one Ingress for each host, over a tenth as many Services. A third have ingress-nginx's annotations.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const NGINX = 'nginx.ingress.kubernetes.io/';
const ANNOTATIONS = { [`${NGINX}enable-cors`]: 'true', [`${NGINX}proxy-read-timeout`]: '120' };

const document = (apiVersion, kind, metadata, spec) => `---\n${JSON.stringify({ apiVersion, kind, metadata, spec })}\n`;
const namespaceOf = (service) => `team-${service % 30}`;

function ingress(at, services) {
  const service = at % services;
  const backend = { service: { name: `app-${service}`, port: { name: 'http' } } };
  const paths = ['/', '/api'].map((path) => ({ path, pathType: 'Prefix', backend }));
  const metadata = {
    name: `site-${at}`,
    namespace: namespaceOf(service),
    annotations: at % 3 === 2 ? ANNOTATIONS : undefined,
  };
  const spec = { ingressClassName: 'istio', rules: [{ host: `site-${at}.example.com`, http: { paths } }] };
  return document('networking.k8s.io/v1', 'Ingress', metadata, spec);
}

export function ingressMesh(folder, hosts) {
  const services = Math.ceil(hosts / 10);
  const documents = [
    document('networking.k8s.io/v1', 'IngressClass', { name: 'istio' }, { controller: 'istio.io/ingress-controller' }),
    ...Array.from({ length: services }, (_, at) =>
      document(
        'v1',
        'Service',
        { name: `app-${at}`, namespace: namespaceOf(at) },
        { ports: [{ name: 'http', port: 80 }] },
      ),
    ),
    ...Array.from({ length: hosts }, (_, at) => ingress(at, services)),
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'mesh.yaml'), documents.join(''));
  return folder;
}
