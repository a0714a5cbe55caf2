import { setTimeout as sleep } from 'node:timers/promises';
import { Client, credentials, Metadata, type StatusObject } from '@grpc/grpc-js';
import { typeNameOf } from '../../src/envoy/any.ts';
import { encode } from '../../src/envoy/encode.ts';
import { fromBinary } from '../../src/envoy/from-binary.ts';
import { CONTROL_PLANE_NAME, type Credential } from '../../src/identity/credential.ts';
import { nameOf, type ResourceKind, TYPES_BY_URL, type XdsForm } from '../../src/xds/resource-types.ts';

const ADS = '/envoy.service.discovery.v3.AggregatedDiscoveryService';
const PATHS = { delta: `${ADS}/DeltaAggregatedResources`, sotw: `${ADS}/StreamAggregatedResources` };
const URLS = Object.fromEntries([...TYPES_BY_URL.values()].map(({ kind, url }) => [kind, url]));

export const SIDECAR_NODE = { id: 'sidecar~10.0.0.1~web.shop~shop.svc.cluster.local' };

/** A response in either form. */
export interface Received {
  kind: ResourceKind;
  nonce: string;
  version: string;
  names: string[];
  removed: string[];
  versions: Record<string, string>;
  // biome-ignore lint/suspicious/noExplicitAny: tests look into resources of every type
  resources: Record<string, any>;
}

interface Ask {
  /** State of the world: every name. Delta: those to subscribe to. */
  names?: string[];
  unsubscribe?: string[];
  nonce?: string;
  error?: string;
  version?: string;
  versions?: Record<string, string>;
}

interface Options {
  node?: object;
  credential?: Partial<Credential>;
  token?: string;
  serverName?: string;
  path?: string;
}

function decode(form: XdsForm, bytes: Buffer): Received {
  const delta = form === 'delta' ? fromBinary('envoy.service.discovery.v3.DeltaDiscoveryResponse', bytes) : undefined;
  const whole = delta ? undefined : fromBinary('envoy.service.discovery.v3.DiscoveryResponse', bytes);
  const { typeUrl = '', nonce = '' } = delta ?? whole;
  const type = TYPES_BY_URL.get(typeUrl);
  const bodies = delta?.resources?.map(({ resource }) => resource) ?? whole?.resources ?? [];
  if (bodies.some((body) => typeNameOf(body['@type']) !== type.message)) throw new Error('a resource of another type');
  return {
    kind: type.kind,
    nonce,
    version: whole?.versionInfo ?? '',
    names: bodies.map(nameOf).sort(),
    removed: [...(delta?.removedResources ?? [])].sort(),
    versions: Object.fromEntries(delta?.resources?.map(({ name, version }) => [name, version]) ?? []),
    resources: Object.fromEntries(bodies.map(({ '@type': _, ...body }) => [nameOf(body), body])),
  };
}

/** An ADS client on another gRPC implementation, which sends only what a test tells it to. */
export class XdsClient {
  readonly inbox: Received[] = [];
  readonly status: Promise<StatusObject>;
  readonly call;
  readonly #form: XdsForm;
  readonly #client: Client;
  readonly #names: Record<string, string[]> = {};
  #node: object | undefined;

  constructor(port: number, form: XdsForm, options: Options = {}) {
    const { node = SIDECAR_NODE, credential, path = PATHS[form], token, serverName = CONTROL_PLANE_NAME } = options;
    this.#form = form;
    this.#node = node;
    const security = credential
      ? credentials.createSsl(
          ...[credential.root, credential.key, credential.certificate].map((pem) => (pem ? Buffer.from(pem) : null)),
        )
      : credentials.createInsecure();
    this.#client = new Client(`127.0.0.1:${port}`, security, {
      'grpc.ssl_target_name_override': serverName,
      'grpc.max_receive_message_length': -1,
      'grpc.use_local_subchannel_pool': 1,
      'grpc.enable_http_proxy': 0,
      'grpc.enable_retries': 0,
    });
    const metadata = new Metadata();
    if (token) metadata.set('authorization', `Bearer ${token}`);
    this.call = this.#client.makeBidiStreamRequest(
      path,
      (bytes: Uint8Array) => Buffer.from(bytes),
      (bytes) => decode(form, bytes),
      metadata,
    );
    this.call.on('data', (received) => this.inbox.push(received)).on('error', () => {});
    this.status = new Promise((resolve) => this.call.on('status', resolve));
  }

  ask(kind: ResourceKind, { names, unsubscribe, nonce, error, version, versions }: Ask = {}): void {
    if (names) this.#names[kind] = names;
    const common = {
      node: this.#node,
      typeUrl: URLS[kind],
      responseNonce: nonce,
      errorDetail: error === undefined ? undefined : { code: 13, message: error },
    };
    this.#node = undefined;
    this.call.write(
      this.#form === 'delta'
        ? encode('envoy.service.discovery.v3.DeltaDiscoveryRequest', {
            ...common,
            resourceNamesSubscribe: names,
            resourceNamesUnsubscribe: unsubscribe,
            initialResourceVersions: versions,
          })
        : encode('envoy.service.discovery.v3.DiscoveryRequest', {
            ...common,
            resourceNames: this.#names[kind],
            versionInfo: version,
          }),
    );
  }

  ack({ kind, nonce, version }: Received): void {
    this.ask(kind, { nonce, version });
  }

  nack({ kind, nonce }: Received, error: string): void {
    this.ask(kind, { nonce, error });
  }

  async next(): Promise<Received> {
    for (let waited = 0; !this.inbox.length; waited += 2) {
      if (waited > 15_000) throw new Error('no response arrived');
      await sleep(2);
    }
    return this.inbox.shift();
  }

  /** The next response, acknowledged. */
  async take(): Promise<Received> {
    const received = await this.next();
    this.ack(received);
    return received;
  }

  subscribe(kind: ResourceKind, ask: Ask = {}): Promise<Received> {
    this.ask(kind, ask);
    return this.take();
  }

  /** What arrives in a short while: nothing, if the server has nothing to say. */
  async rest(): Promise<Received[]> {
    await sleep(80);
    return this.inbox.splice(0);
  }

  close(): void {
    this.call.cancel();
    this.#client.close();
  }
}
