// On real Envoy with 3,000 hosts: the time from saving one more until it answers 200, and the errors meanwhile.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, report } from './measure.mjs';
import { scratch } from './meshes.mjs';
import { ask, startUp, timeUntil } from './up.mjs';

const HOSTS = 3000;
const ISTIO = 'networking.istio.io/v1';
const KUBERNETES = 'networking.k8s.io/v1';

const document = (apiVersion, kind, name, spec) =>
  `---\n${JSON.stringify({ apiVersion, kind, metadata: { name }, spec })}\n`;
const hostOf = (at) => `site-${at}.example.com`;
const labels = { app: 'web' };
const backend = { service: { name: 'web', port: { number: 80 } } };

const WEB = [
  document('v1', 'Service', 'web', { selector: labels, ports: [{ name: 'http', port: 80 }] }),
  document('apps/v1', 'Deployment', 'web', {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } },
  }),
];

const KINDS = {
  VirtualService: {
    base: document(ISTIO, 'Gateway', 'edge', {
      selector: { istio: 'ingressgateway' },
      servers: [{ port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] }],
    }),
    site: (at) =>
      document(ISTIO, 'VirtualService', `site-${at}`, {
        hosts: [hostOf(at)],
        gateways: ['edge'],
        http: [{ route: [{ destination: { host: 'web' } }] }],
      }),
  },
  Ingress: {
    base: document(KUBERNETES, 'IngressClass', 'istio', { controller: 'istio.io/ingress-controller' }),
    site: (at) =>
      document(KUBERNETES, 'Ingress', `site-${at}`, {
        ingressClassName: 'istio',
        rules: [{ host: hostOf(at), http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
      }),
  },
};

report('A new host beside 3,000', 'first 200', 'errors');
for (const [kind, { base, site }] of Object.entries(KINDS)) {
  const folder = join(scratch, kind);
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'mesh.yaml'),
    [...WEB, base, ...Array.from({ length: HOSTS }, (_, at) => site(at))].join(''),
  );
  const mesh = await startUp(folder);
  const statusOf = async (at) => (await ask(Object.values(mesh.gateways)[0][80], '/', { host: hostOf(at) })).status;
  const times = [];
  let errors = 0;
  for (let added = HOSTS; added < HOSTS + 9; added++) {
    await sleep(500);
    writeFileSync(join(folder, `${added}.yaml`), site(added));
    const answers = async () => {
      const [old, fresh] = await Promise.all([statusOf(0), statusOf(added)]);
      if (old !== 200 || (fresh !== 200 && fresh !== 404)) errors++;
      return fresh === 200;
    };
    times.push(await timeUntil(answers));
  }
  report(kind, median(times), String(errors));
  await mesh.stop();
}
