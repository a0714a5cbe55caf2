// Seeded changes to Envoy config, driven by its descriptors. Many of them make it invalid.
import { typeNameOf, typeUrl } from '../../src/envoy/any.ts';
import { envoySchema } from '../../src/envoy/envoy-schema.ts';
import { rulesOf } from '../../src/envoy/field-rules.ts';
import type { Field } from '../../src/envoy/schema.ts';
import { ANY, DURATION, isWellKnown, JSON_FORMS } from '../../src/envoy/well-known.ts';

type Fields = Record<string, unknown>;

const under = (prefix: string, names: string) => names.split(/\s+/).map((name) => `envoy.extensions.${prefix}${name}`);

/** None of these reaches the network, writes a file or loads code when it is configured. */
export const SAFE_TYPES = [
  ...under(
    'filters.http.',
    `router.v3.Router cors.v3.Cors cors.v3.CorsPolicy fault.v3.HTTPFault lua.v3.Lua lua.v3.LuaPerRoute buffer.v3.Buffer
    buffer.v3.BufferPerRoute local_ratelimit.v3.LocalRateLimit ratelimit.v3.RateLimit ratelimit.v3.RateLimitPerRoute
    ext_authz.v3.ExtAuthz ext_authz.v3.ExtAuthzPerRoute ext_proc.v3.ExternalProcessor rbac.v3.RBAC rbac.v3.RBACPerRoute
    header_mutation.v3.HeaderMutation header_mutation.v3.HeaderMutationPerRoute header_to_metadata.v3.Config
    compressor.v3.Compressor compressor.v3.CompressorPerRoute csrf.v3.CsrfPolicy health_check.v3.HealthCheck
    jwt_authn.v3.JwtAuthentication grpc_web.v3.GrpcWeb grpc_stats.v3.FilterConfig set_filter_state.v3.Config
    set_metadata.v3.Config stateful_session.v3.StatefulSession stateful_session.v3.StatefulSessionPerRoute
    adaptive_concurrency.v3.AdaptiveConcurrency admission_control.v3.AdmissionControl bandwidth_limit.v3.BandwidthLimit`,
  ),
  ...under(
    'filters.network.',
    `http_connection_manager.v3.HttpConnectionManager tcp_proxy.v3.TcpProxy echo.v3.Echo direct_response.v3.Config
    rbac.v3.RBAC local_ratelimit.v3.LocalRateLimit connection_limit.v3.ConnectionLimit sni_cluster.v3.SniCluster`,
  ),
  ...under(
    'filters.listener.',
    'tls_inspector.v3.TlsInspector proxy_protocol.v3.ProxyProtocol http_inspector.v3.HttpInspector',
  ),
  ...under(
    'transport_sockets.',
    `tls.v3.UpstreamTlsContext tls.v3.DownstreamTlsContext raw_buffer.v3.RawBuffer
    proxy_protocol.v3.ProxyProtocolUpstreamTransport`,
  ),
  ...under(
    '',
    `access_loggers.stream.v3.StdoutAccessLog upstreams.http.v3.HttpProtocolOptions compression.gzip.compressor.v3.Gzip
    retry.host.previous_hosts.v3.PreviousHostsPredicate common.matching.v3.ExtensionWithMatcher
    http.stateful_session.cookie.v3.CookieBasedSessionState http.original_ip_detection.xff.v3.XffConfig`,
  ),
  'envoy.config.route.v3.FilterConfig',
];

/** These would have Envoy bind, resolve, dial or write something. */
const UNSAFE_FIELDS =
  /^(bind_to_port|google_grpc|cluster_type|pipe|key_log|event_log_path|network_namespace_filepath)$/;

const TEXTS = [
  'a',
  'a',
  'b',
  '',
  'A',
  '*',
  '/',
  '(',
  '(?=a)',
  'a\nb',
  ':path',
  'host',
  '%',
  '%REQ(a)%',
  '127.0.0.1',
  'websocket',
];
const NUMBERS = [0, 1, 1, 2, 10, 100, 101, 200, 600, 65536];
const DURATIONS = ['0s', '0.000001s', '0.010s', '1s', '1s', '600s', '-1s'];

export class Mutator {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  random() {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.random() * items.length)] as Item;
  }

  /** A copy of `value` with one change somewhere in it. */
  mutate<Value extends object>(typeName: string, value: Value): Value {
    const copy = structuredClone(value);
    const [type, message] = this.pick(messagesIn(typeName, copy as Fields));
    this.#change(type, message, 0);
    return copy;
  }

  /** A message with what its rules require, and most likely valid. */
  minimal(typeName: string, depth = 0): Fields {
    const type = envoySchema.message(typeName);
    const fields = safeFields(typeName);
    const chosen = (type.requiredOneofs ?? []).map((name) => this.pick(fields.filter(({ oneof }) => oneof === name)));
    const needed = depth > 6 ? [] : [...fields.filter((field) => rulesOf(field).absent), ...chosen.filter(Boolean)];
    return Object.fromEntries(needed.map((field) => [field.jsonName, shaped(field, this.#valid(field, depth))]));
  }

  #valid(field: Field, depth: number) {
    if (field.type === 'string' && !rulesOf(field).item?.('a' as never)) return 'a';
    let value = this.#item(field, depth);
    for (let tries = 0; tries < 10 && rulesOf(field).item?.(value as never); tries++) value = this.#item(field, depth);
    return value;
  }

  #change(typeName: string, message: Fields, depth: number) {
    const fields = safeFields(typeName);
    const present = fields.filter(({ jsonName }) => message[jsonName] !== undefined);
    const field = this.pick(present.length > 0 && this.random() < 0.25 ? present : fields);
    if (!field) return;
    const old = message[field.jsonName];
    for (const other of fields) if (field.oneof && other.oneof === field.oneof) delete message[other.jsonName];
    if (old !== undefined && this.random() < 0.3) return void delete message[field.jsonName];
    const item = this.#item(field, 0);
    const inner = innerOf(field, item);
    if (inner && depth < 5 && this.random() < 0.8) this.#change(...inner, depth + 1);
    if (!Array.isArray(old) || !field.list) message[field.jsonName] = shaped(field, item);
    else
      message[field.jsonName] = this.pick([
        [...old, item],
        [item, ...old],
        [...old, old[0]],
        old.toReversed(),
        old.slice(0, -1),
      ]);
  }

  #item(field: Field, depth: number): unknown {
    if (field.kind === 'enum')
      return this.random() < 0.1 ? 99 : this.pick([...envoySchema.enum(field.type).numbers.keys()]);
    const type = JSON_FORMS.get(field.type)?.wraps ?? field.type;
    if (type === DURATION) return this.pick(DURATIONS);
    if (type === ANY) return this.#any(depth);
    const form = JSON_FORMS.get(type);
    if (form) return form.fromFields({}) ?? 'a';
    if (envoySchema.find(type)) return this.minimal(type, depth + 1);
    if (type === 'string' || type === 'bytes') return type === 'bytes' ? btoa(this.pick(TEXTS)) : this.pick(TEXTS);
    if (type === 'bool') return this.random() < 0.8;
    return type.endsWith('64') ? String(this.pick(NUMBERS)) : this.pick(NUMBERS);
  }

  #any(depth: number) {
    const typeName = this.pick(SAFE_TYPES);
    const value = this.minimal(typeName, depth + 1);
    if (this.random() < 0.85) return { '@type': typeUrl(typeName), ...value };
    const url = this.pick([typeUrl(typeName), typeUrl(typeName), typeUrl('example.Unknown'), '']);
    return { '@type': typeUrl('udpa.type.v1.TypedStruct'), typeUrl: url, value };
  }
}

const safeFields = (typeName: string) =>
  envoySchema.message(typeName).fields.filter(({ name }) => !UNSAFE_FIELDS.test(name));

const shaped = (field: Field, item: unknown) =>
  field.list ? [item] : field.mapKey ? { [field.mapKey === 'string' ? 'a' : 1]: item } : item;

function innerOf(field: Field, item: unknown): [string, Fields] | undefined {
  const typeName = field.type === ANY ? typeNameOf((item as Fields)['@type'] as string) : field.type;
  const isPlain = field.kind === 'message' && !isWellKnown(typeName) && !typeName.endsWith('.TypedStruct');
  return isPlain ? [typeName, item as Fields] : undefined;
}

function messagesIn(typeName: string, message: Fields): [string, Fields][] {
  const inner = safeFields(typeName).flatMap((field) => {
    const value = message[field.jsonName];
    const items = value === undefined ? [] : field.list || field.mapKey ? Object.values(value as object) : [value];
    return items.flatMap((item) => {
      const found = item !== undefined && innerOf(field, item);
      return found ? messagesIn(...found) : [];
    });
  });
  return [[typeName, message], ...inner];
}
