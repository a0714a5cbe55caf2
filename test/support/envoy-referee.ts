// A live Envoy that is offered one resource at a time over ADS, and whose ACK or NACK is the verdict.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Server, ServerCredentials, type ServerDuplexStream } from '@grpc/grpc-js';
import { any, typeUrl } from '../../src/envoy/any.ts';
import { encode } from '../../src/envoy/encode.ts';
import { fromBinary } from '../../src/envoy/from-binary.ts';
import type { Cluster, ClusterLoadAssignment, Envoy, Listener, RouteConfiguration } from '../../src/envoy/types.ts';

/** Envoy's reason, or nothing if it accepts. */
export type Verdict = string | undefined;
export const CRASHED = 'Envoy crashed or hung';

const LISTENER = 'envoy.config.listener.v3.Listener';
const ROUTES = 'envoy.config.route.v3.RouteConfiguration';
const CLUSTER = 'envoy.config.cluster.v3.Cluster';
const ENDPOINTS = 'envoy.config.endpoint.v3.ClusterLoadAssignment';
const EXTENSION = 'envoy.config.core.v3.TypedExtensionConfig';
const ads = { ads: {}, resourceApiVersion: 'V3', initialFetchTimeout: '0.001s' } as const;
const router = { name: 'router', typedConfig: any('envoy.extensions.filters.http.router.v3.Router', {}) };

export class Referee {
  node: Envoy<'envoy.config.core.v3.Node'> = {};
  readonly folder = mkdtempSync(join(tmpdir(), 'referee-'));
  #server = new Server();
  #envoy?: ChildProcess;
  #stream?: ServerDuplexStream<Buffer, Buffer>;
  #onRequest = (_: Envoy<'envoy.service.discovery.v3.DiscoveryRequest'>) => {};
  #count = 0;
  #program: string;
  #patience: number;

  constructor(program: string, patience = 20_000) {
    this.#patience = patience;
    this.#program = program;
  }

  async start() {
    const same = (bytes: Buffer) => bytes;
    this.#server.register(
      '/envoy.service.discovery.v3.AggregatedDiscoveryService/StreamAggregatedResources',
      (stream: ServerDuplexStream<Buffer, Buffer>) => {
        this.#stream = stream;
        stream.on('error', () => {});
        stream.on('data', (bytes) => {
          const request = fromBinary('envoy.service.discovery.v3.DiscoveryRequest', bytes);
          if (request.node?.extensions) this.node = request.node;
          this.#onRequest(request);
        });
      },
      same,
      same,
      'bidi',
    );
    await new Promise((resolve) =>
      this.#server.bindAsync(`unix:${this.folder}/ads`, ServerCredentials.createInsecure(), resolve),
    );
    await this.#startEnvoy();
    return this;
  }

  async stop() {
    await this.#stopEnvoy();
    this.#server.forceShutdown();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Offers them as new listeners, not as updates. */
  async listeners(...listeners: Listener[]) {
    await this.#offer(LISTENER, []);
    return this.#offer(LISTENER, listeners);
  }

  async clusters(...clusters: Cluster[]) {
    await this.#offer(CLUSTER, []);
    return this.#offer(CLUSTER, clusters);
  }

  async routes(routes: RouteConfiguration) {
    const name = `routes-${this.#count}`;
    await this.#subscriber({ rds: { routeConfigName: name, configSource: ads }, httpFilters: [router] });
    return this.#offer(ROUTES, [{ ...routes, name }]);
  }

  async endpoints(assignment: ClusterLoadAssignment) {
    const name = `endpoints-${this.#count}`;
    await this.clusters({ name, type: 'EDS', edsClusterConfig: { edsConfig: ads } });
    return this.#offer(ENDPOINTS, [{ ...assignment, clusterName: name }]);
  }

  /** As the config of an HTTP filter before the router. */
  async extensionConfig(config: Envoy<typeof EXTENSION>, type: string) {
    const name = `extension-${this.#count}`;
    const filter = { name, configDiscovery: { configSource: ads, typeUrls: [typeUrl(type)] } };
    await this.#subscriber({ routeConfig: {}, httpFilters: [filter, router] });
    return this.#offer(EXTENSION, [{ ...config, name }]);
  }

  #subscriber(fields: object) {
    const typedConfig = any('envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager', {
      statPrefix: 'subscriber',
      ...fields,
    });
    return this.listeners({
      name: 'subscriber',
      address: { socketAddress: { address: '127.0.0.1', portValue: 1 } },
      bindToPort: false,
      filterChains: [{ filters: [{ name: 'manager', typedConfig }] }],
    });
  }

  async #offer(type: string, resources: object[]): Promise<Verdict> {
    const nonce = String(++this.#count);
    const response = encode('envoy.service.discovery.v3.DiscoveryResponse', {
      typeUrl: typeUrl(type),
      versionInfo: nonce,
      nonce,
      resources: resources.map((resource) => ({ '@type': typeUrl(type), ...resource })),
    });
    const answer = this.#request((request) => request.responseNonce === nonce);
    this.#stream?.write(Buffer.from(response));
    const request = await answer;
    if (request) return request.errorDetail?.message;
    await this.#stopEnvoy();
    await this.#startEnvoy();
    return CRASHED;
  }

  /** The next request that passes `test`, or nothing if Envoy ends or stays silent. */
  #request(test: (request: Envoy<'envoy.service.discovery.v3.DiscoveryRequest'>) => boolean) {
    return new Promise<Envoy<'envoy.service.discovery.v3.DiscoveryRequest'> | undefined>((resolve) => {
      const finish = (request?: object) => {
        clearTimeout(timer);
        this.#envoy?.off('exit', giveUp);
        resolve(request);
      };
      const giveUp = () => finish();
      const timer = setTimeout(giveUp, this.#patience);
      this.#envoy?.once('exit', giveUp);
      this.#onRequest = (request) => test(request) && finish(request);
    });
  }

  async #startEnvoy() {
    const address = { pipe: { path: join(this.folder, 'ads') } };
    const bootstrap = {
      node: { id: 'referee', cluster: 'referee' },
      layeredRuntime: { layers: [{ name: 'istio', staticLayer: { 're2.max_program_size.error_level': 32768 } }] },
      dynamicResources: {
        adsConfig: {
          apiType: 'GRPC',
          transportApiVersion: 'V3',
          setNodeOnFirstMessageOnly: true,
          grpcServices: [{ envoyGrpc: { clusterName: 'ads' } }],
        },
        cdsConfig: ads,
        ldsConfig: ads,
      },
      staticResources: {
        clusters: [
          {
            name: 'ads',
            http2ProtocolOptions: {},
            loadAssignment: { clusterName: 'ads', endpoints: [{ lbEndpoints: [{ endpoint: { address } }] }] },
          },
          // What the offered resources may refer to. It has no endpoints.
          { name: 'a', http2ProtocolOptions: {} },
        ],
      },
    };
    writeFileSync(join(this.folder, 'bootstrap.json'), JSON.stringify(bootstrap));
    const options = '-c bootstrap.json --disable-hot-restart --concurrency 1 --drain-time-s 0 -l off'.split(' ');
    this.#envoy = spawn(this.#program, options, { cwd: this.folder, stdio: 'ignore' });
    if (!(await this.#request((request) => request.typeUrl === typeUrl(LISTENER))))
      throw new Error('Envoy did not start');
  }

  async #stopEnvoy() {
    if (this.#envoy?.kill('SIGKILL')) await once(this.#envoy, 'exit');
  }
}
