// Bootstraps for a client's Envoy and a server's, joined by mutual TLS on loopback with nothing between them.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { onlyEndpoint } from '../src/adapt/local-cluster.ts';
import { rewriter } from '../src/adapt/rewrite.ts';
import { completeBootstrap } from '../src/agent/bootstrap.ts';
import { Compiler } from '../src/compile/compiler.ts';
import { any } from '../src/envoy/any.ts';
import { addressOf } from '../src/generate/address.ts';
import { Authority, createRoots } from '../src/identity/authority.ts';
import { workloadSubject } from '../src/identity/workload-subject.ts';
import { readText } from '../src/sources/texts.ts';
import { deployment, loopbackEntry, service, toYaml } from '../test/support/manifests.ts';

const HOST = '127.0.0.1';
export const authority = new Authority(await createRoots());
const validationContext = { trustedCa: { inlineString: authority.mesh.roots.join('') } };

export async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function certificateFor(subject) {
  const { certificate, key } = await authority.workloadCertificate(subject);
  return { certificateChain: { inlineString: certificate }, privateKey: { inlineString: key } };
}

const bootstrapOf = (name, staticResources) =>
  completeBootstrap(
    { node: { id: name, cluster: name }, staticResources },
    { admin: { socketAddress: { address: HOST, portValue: 0 } } },
  );

/** Each Envoy has one listener with only a router, and one cluster. */
export async function barePair({ application }) {
  const [port, between] = [await freePort(), await freePort()];
  const own = await certificateFor({ spiffeId: 'spiffe://cluster.local/bare', unit: 'bare' });
  const commonTlsContext = {
    tlsCertificates: [own],
    validationContext,
    tlsParams: { tlsMaximumProtocolVersion: 'TLSv1_3' },
  };
  const tls = (type, more) => ({
    name: 'tls',
    typedConfig: any(`envoy.extensions.transport_sockets.tls.v3.${type}TlsContext`, { commonTlsContext, ...more }),
  });
  const manager = any('envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager', {
    statPrefix: 'bare',
    routeConfig: {
      virtualHosts: [{ name: 'all', domains: ['*'], routes: [{ match: { prefix: '/' }, route: { cluster: 'next' } }] }],
    },
    httpFilters: [{ name: 'router', typedConfig: any('envoy.extensions.filters.http.router.v3.Router', {}) }],
  });
  const hop = (from, to, downstream, upstream) =>
    bootstrapOf('bare', {
      listeners: [
        {
          address: addressOf(HOST, from),
          filterChains: [{ filters: [{ name: 'http', typedConfig: manager }], transportSocket: downstream }],
        },
      ],
      clusters: [
        { name: 'next', loadAssignment: onlyEndpoint('next', { host: HOST, port: to }), transportSocket: upstream },
      ],
    });
  const server = hop(between, application, tls('Downstream', { requireClientCertificate: true }));
  return { port, bootstraps: [hop(port, between, undefined, tls('Upstream')), server] };
}

/** What the control plane would serve, with routes, endpoints and secrets inline, and pods' addresses on loopback. */
async function standAlone(compiler, name, listenerName, ports) {
  const { config } = compiler.compile(compiler.proxies().find((proxy) => proxy.name === name));
  const named = (type, wanted) => config[type].flat().find((each) => (each.name ?? each.clusterName) === wanted);
  const inline = rewriter(({ sdsConfig, rds, ...fields }) => {
    if (rds) return { ...fields, routeConfig: named('routes', rds.routeConfigName) };
    if (fields.type === 'EDS') {
      return {
        ...fields,
        type: 'STATIC',
        edsClusterConfig: undefined,
        loadAssignment: inline(named('endpoints', fields.name)),
      };
    }
    if (fields.type === 'ORIGINAL_DST') {
      const loadAssignment = onlyEndpoint(fields.name, { host: HOST, port: ports.application });
      return { ...fields, type: 'STATIC', lbPolicy: undefined, upstreamBindConfig: undefined, loadAssignment };
    }
    return fields.socketAddress ? addressOf(HOST, fields.socketAddress.portValue) : fields;
  });
  const address = addressOf(HOST, ports.listener);
  return bootstrapOf(name, {
    listeners: [{ ...inline(named('listeners', listenerName)), address, bindToPort: undefined }],
    clusters: config.clusters.flat().map(inline),
    secrets: [
      { name: 'default', tlsCertificate: await certificateFor(workloadSubject(compiler.db, 'default', name)) },
      { name: 'ROOTCA', validationContext },
    ],
  });
}

export async function sidecarPair(objects, { application, collector }) {
  const [port, between] = [await freePort(), await freePort()];
  const mesh = {
    defaultProviders: { metrics: ['prometheus'] },
    extensionProviders: [{ name: 'zipkin', zipkin: { service: 'zipkin.test', port: 9411 } }],
  };
  const { changes } = readText(
    toYaml([
      {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'istio', namespace: 'istio-system' },
        data: { mesh: JSON.stringify(mesh) },
      },
      deployment('client-v1'),
      deployment('server-v1'),
      service('server', {}, {}, { ports: [{ name: 'http', port: 80, targetPort: between }] }),
      loopbackEntry('zipkin.test', [collector], { number: 9411, name: 'http', protocol: 'HTTP' }),
      ...objects,
    ]),
  );
  const compiler = new Compiler({ target: 'glassmesh' });
  compiler.apply(changes);
  const bootstraps = [
    await standAlone(compiler, 'client-v1', '0.0.0.0_80', { listener: port, application }),
    await standAlone(compiler, 'server-v1', 'virtualInbound', { listener: between, application }),
  ];
  return { port, bootstraps, compiler };
}
