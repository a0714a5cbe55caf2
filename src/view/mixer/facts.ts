// The attributes that differ from request to request. For each: the facts that Envoy sends, and how Mixer reads them.
import { canonicalIp } from '../../base/address.ts';
import { CLUSTER_DOMAIN } from '../../mesh/host.ts';
import { type WorkloadFacts, workloadKey } from '../../mesh/mixer/peers.ts';
import { splitEntry, type Value } from '../../resources/mixer/expression/expression.ts';
import { peerEnd, type Site, serviceAttribute } from './site.ts';

/** Where a network filter keeps the connection's own address, which a request's X-Forwarded-For cannot change. */
export const CLIENT_STATE = 'glassmesh.mixer.client';

/** The name of the gRPC header that holds a ticket. */
export const TICKET_HEADER = 'x-mixer-ticket';

/** Its name is that of a gRPC header in a check, and of a tag in a report. */
export interface Fact {
  readonly name: string;
  readonly format: string;
}

export type FindPeer = (subject: string, ip: string | undefined) => WorkloadFacts | undefined;

export interface Origin {
  readonly facts: readonly Fact[];
  /** Takes the values of the facts, in order. Empty ones are absent. */
  value(values: readonly (string | undefined)[], findPeer: FindPeer): Value | undefined;
}

const fact = (name: string, format: string): Fact => ({ name: `x-${name}`, format });

const one = (source: Fact, read: (text: string) => Value | undefined = (text) => text): Origin => ({
  facts: [source],
  value: ([text]) => (text ? read(text) : undefined),
});

const count = (text: string): number | undefined => (/^\d+$/.test(text) ? Number(text) : undefined);
const seconds = (microseconds: string): number => Number(microseconds) / 1e6;
const ipOf = (address: string): string | undefined => canonicalIp(address.replace(/:\d+$/, '').replace(/[[\]]/g, ''));
const portOf = (address: string): number | undefined => count(address.slice(address.lastIndexOf(':') + 1));

const sum = (...facts: Fact[]): Origin => ({
  facts,
  value: (values) => values.reduce((total, text) => total + Number(text ?? 0), 0),
});

/** No fact may use `%CEL%`: in a gRPC call's headers, that crashes Envoy. */
const header = (name: string): Fact => fact(`request-${name.replace(':', '.')}`, `%REQ(${name})%`);

const PATH = header(':path');
const CLIENT = fact('client', `%FILTER_STATE(${CLIENT_STATE}:PLAIN)%`);
const CLAIMS = fact('claims', '%DYNAMIC_METADATA(envoy.filters.http.jwt_authn:payload)%');
const START = fact('start', '%START_TIME(%s%3f)%');
const DURATION = fact('duration', '%COMMON_DURATION(DS_RX_BEG:DS_TX_END:us)%');
const RECEIVED = fact('received', '%BYTES_RECEIVED%');
const SENT = fact('sent', '%BYTES_SENT%');

function claim(payload: string, name: string): string | undefined {
  const claims = JSON.parse(payload);
  const value: unknown = Object.hasOwn(claims, name) ? claims[name] : undefined;
  return (typeof value === 'object' && !Array.isArray(value) ? JSON.stringify(value) : value?.toString()) || undefined;
}

const ORIGINS: Readonly<Record<string, Origin>> = {
  'source.ip': one(CLIENT, ipOf),
  'source.port': one(CLIENT, portOf),
  'origin.ip': one(fact('origin', '%DOWNSTREAM_REMOTE_ADDRESS%'), ipOf),
  'request.url_path': one(PATH, (path) => path.split(/[?#]/, 1)[0]),
  'request.time': one(START, count),
  'request.total_size': sum(RECEIVED, fact('received-headers', '%REQUEST_HEADERS_BYTES%')),
  'request.auth.principal': one(CLAIMS, (payload) => `${claim(payload, 'iss') ?? ''}/${claim(payload, 'sub') ?? ''}`),
  'request.auth.audiences': one(CLAIMS, (payload) => claim(payload, 'aud')),
  'request.auth.presenter': one(CLAIMS, (payload) => claim(payload, 'azp')),
  'response.code': one(fact('code', '%RESPONSE_CODE%'), (text) => count(text) || undefined),
  'response.size': one(SENT, count),
  'response.total_size': sum(SENT, fact('sent-headers', '%RESPONSE_HEADERS_BYTES%')),
  'response.duration': one(DURATION, seconds),
  'response.time': {
    facts: [START, DURATION],
    value: ([start, taken = '0']) => Number(start) + Math.round(Number(taken) / 1000),
  },
  'response.grpc_status': one(fact('grpc-status', '%GRPC_STATUS_NUMBER%')),
  'response.grpc_message': {
    facts: [fact('grpc-trailer', '%TRAILER(grpc-message)%'), fact('grpc-message', '%RESP(grpc-message)%')],
    value: ([trailer, early]) => trailer ?? early,
  },
  'connection.id': one(fact('connection', '%CONNECTION_ID%')),
  'connection.duration': one(fact('lifetime', '%DURATION%'), (text) => Number(text) / 1000),
  'connection.received.bytes': one(RECEIVED, count),
  'connection.sent.bytes': one(SENT, count),
  'connection.requested_server_name': one(fact('sni', '%REQUESTED_SERVER_NAME%')),
  'context.proxy_error_code': one(fact('flags', '%RESPONSE_FLAGS%')),
};

/** The three parts of a workload's identity that are attributes. */
export const IDENTITY_PATTERNS: Readonly<Record<string, RegExp>> = {
  principal: /(?:^|,)spiffe:\/\/([^,]+)/,
  namespace: /(?:^|,)spiffe:\/\/[^/,]+\/ns\/([^/,]+)\/sa\/[^/,]+(?:,|$)/,
  serviceAccount: /(?:^|,)spiffe:\/\/[^/,]+\/ns\/[^/,]+\/sa\/([^/,]+)(?:,|$)/,
};

function serviceOfCluster(name: string, cluster: string): string | undefined {
  const host = cluster.split('|')[3];
  const [short = '', namespace = ''] = host?.endsWith(`.svc.${CLUSTER_DOMAIN}`) ? host.split('.') : [host];
  return (host && serviceAttribute(name, { host, name: short, namespace })) || undefined;
}

function ofEnds(name: string, site: Site): Origin | undefined {
  const [end, isInbound] = [peerEnd(site), site.side === 'inbound'];
  const stream = isInbound ? 'DOWNSTREAM' : 'UPSTREAM';
  const server = isInbound ? fact('server', '%DOWNSTREAM_LOCAL_ADDRESS%') : fact('server', '%UPSTREAM_HOST%');
  if (name === 'destination.ip' || name === 'destination.port') return one(server, name.endsWith('ip') ? ipOf : portOf);
  if (/^destination\.service\b/.test(name))
    return one(fact('cluster', '%UPSTREAM_CLUSTER_RAW%'), (cluster) => serviceOfCluster(name, cluster));
  const pattern = name.startsWith(`${end}.`) && IDENTITY_PATTERNS[name.slice(end.length + 1)];
  if (pattern) return one(fact('peer', `%${stream}_PEER_URI_SAN%`), (uris) => pattern.exec(uris)?.[1]);
  const key = workloadKey(name, end);
  if (!key) return undefined;
  return {
    facts: [fact('subject', `%${stream}_PEER_SUBJECT%`), isInbound ? CLIENT : server],
    value: ([subject, address], findPeer) => (subject ? findPeer(subject, address && ipOf(address))?.[key] : undefined),
  };
}

/** For what `rulesAt` leaves. An action's output has none. */
export function originOf(name: string, site: Site, isReport: boolean): Origin | undefined {
  const [map, key = ''] = splitEntry(name);
  switch (map) {
    case 'request.headers':
      return one(header(key));
    case 'response.headers':
      return one(fact(`response-${key.replace(':', '.')}`, `%RESP(${key})%`));
    case 'request.auth.claims':
      return one(CLAIMS, (payload) => claim(payload, key));
    case 'request.query_params':
      return one(PATH, (path) => new URLSearchParams(/\?[^#]*/.exec(path)?.[0]).get(key) || undefined);
    case 'request.size':
      return one(isReport ? RECEIVED : header('content-length'), count);
    default:
      return ORIGINS[name] ?? ofEnds(name, site);
  }
}

export const needsClientState = (facts: readonly Fact[]): boolean => facts.some(({ name }) => name === CLIENT.name);
