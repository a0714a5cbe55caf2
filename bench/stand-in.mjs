// A stand-in proxy on delta ADS. Unlike the load tool's, it can use TLS, report extensions, stop reading and come back.
import { connect } from 'node:http2';
import { CDS, EDS, LDS, RDS } from '../../shared/tools/lib/proxy.mjs';
import { field, select, struct } from '../../shared/tools/lib/wire.mjs';
import { stockExtensions } from '../generated/envoy/stock-extensions.ts';
import { framed, messageReader } from '../src/xds/grpc-stream.ts';

const ADS = '/envoy.service.discovery.v3.AggregatedDiscoveryService/DeltaAggregatedResources';
const WINDOW = 1 << 22;

const EXTENSIONS = Buffer.concat(
  Object.entries(stockExtensions).flatMap(([category, extensions]) =>
    extensions.map((types) => field(9, field(2, category), ...types.split(' ').map((type) => field(6, type)))),
  ),
);

/** What each type makes Envoy ask for next, and where a resource names it. */
const FOLLOWS = new Map([
  [CDS, [EDS, (body) => select(body, 3, 2)]],
  [
    LDS,
    [
      RDS,
      (body) =>
        select(body, 3, 3, 4).flatMap((any) => (any.includes('HttpConnectionManager') ? select(any, 2, 3, 2) : [])),
    ],
  ],
]);

let halfUsed;

/** `isPaired` puts two proxies on a connection, where one each would pass the limit on open files. */
function sessionFor({ url, tls, isPaired }) {
  const shared = halfUsed?.destroyed === false ? halfUsed : undefined;
  halfUsed = undefined;
  if (shared) return shared;
  const session = connect(url, { ...tls, settings: { initialWindowSize: WINDOW } });
  // Its streams hear of an error too.
  session.on('connect', () => session.setLocalWindowSize(WINDOW)).on('error', () => {});
  if (isPaired) halfUsed = session;
  return session;
}

export class StandIn {
  bytes = 0;
  #options;
  #session;
  #stream;
  #versions = new Map([CDS, LDS, EDS, RDS].map((type) => [type, new Map()]));

  /** `remembers` keeps the versions that a second `connect` offers. */
  constructor(node, options) {
    this.node = node;
    this.#options = options;
  }

  /** Resolves once every subscription has had its first answer. */
  connect() {
    const { token, isStock, remembers, onResponse } = this.#options;
    const session = sessionFor(this.#options);
    const headers = { ':method': 'POST', ':path': ADS, 'content-type': 'application/grpc' };
    const stream = session.request(token ? { ...headers, authorization: `Bearer ${token}` } : headers);
    [this.#session, this.#stream] = [session, stream];
    const send = (...fields) => stream.write(Buffer.concat(framed(fields)));
    const unanswered = new Set();
    const asked = new Set();
    const subscribe = (type, names, ...first) => {
      const known = asked.has(type) ? [] : [...this.#versions.get(type)];
      asked.add(type);
      unanswered.add(type);
      const versions = known.map(([name, version]) => field(5, field(1, name), field(2, version)));
      send(...first, field(2, type), Buffer.concat([...names.map((name) => field(3, name)), ...versions]));
    };
    const node = field(1, field(1, this.node.id), field(3, struct(this.node.metadata)), isStock ? EXTENSIONS : '');
    subscribe(CDS, [], node);

    return new Promise((synced, failed) => {
      const receive = (message) => {
        const type = String(select(message, 4)[0]);
        const [next, namesIn] = FOLLOWS.get(type) ?? [];
        const resources = next || remembers ? select(message, 2) : [];
        const named = next ? resources.flatMap((each) => select(each, 2, 2).flatMap(namesIn)).map(String) : [];
        const wanted = next && !asked.has(next) ? [...named, ...this.#versions.get(next).keys()] : named;
        if (wanted.length && (type === CDS || !asked.has(next))) subscribe(next, [...new Set(wanted)]);
        for (const each of remembers ? resources : []) {
          this.#versions.get(type).set(String(select(each, 3)[0]), String(select(each, 1)[0]));
        }
        send(field(2, type), field(6, select(message, 5)[0]));
        if (!asked.has(LDS)) subscribe(LDS, []);
        unanswered.delete(type);
        onResponse(type, message, this);
        if (!unanswered.size) synced();
      };
      const read = messageReader(receive, 1 << 30);
      stream.on('data', (chunk) => {
        this.bytes += chunk.length;
        read(chunk);
      });
      stream.on('trailers', (trailers) => failed(new Error(decodeURI(trailers['grpc-message'])))).on('error', failed);
    });
  }

  stopReading() {
    this.#stream.pause();
  }

  close() {
    this.#session.destroy();
  }
}
