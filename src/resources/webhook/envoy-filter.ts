import type { Target } from '../../base/target.ts';
import { decode } from '../../envoy/decode.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import type { Istio } from '../istio.ts';
import type { SpecOf } from '../kinds.ts';
import { nearest } from '../nearest.ts';
import { type ApplyTo, VALUE_TYPES } from '../patch-types.ts';
import { quote, type Report } from '../report.ts';
import { differs } from '../target-differences.ts';
import { checkWorkloadSelector } from './selectors.ts';
import { regex } from './values.ts';

type Patch = Istio<'istio.networking.v1alpha3.EnvoyFilter.EnvoyConfigObjectPatch'>;
type Match = Istio<'istio.networking.v1alpha3.EnvoyFilter.EnvoyConfigObjectMatch'>;

const MANAGER = 'envoy.filters.network.http_connection_manager';

/** The one of a match's three kinds that suits each `applyTo`. The others take any. */
const MATCH_KINDS: Partial<Record<ApplyTo, 'listener' | 'routeConfiguration' | 'cluster'>> = {
  LISTENER: 'listener',
  FILTER_CHAIN: 'listener',
  NETWORK_FILTER: 'listener',
  HTTP_FILTER: 'listener',
  ROUTE_CONFIGURATION: 'routeConfiguration',
  VIRTUAL_HOST: 'routeConfiguration',
  HTTP_ROUTE: 'routeConfiguration',
  CLUSTER: 'cluster',
};

export function checkEnvoyFilter(spec: SpecOf<'EnvoyFilter'>, target: Target, report: Report): void {
  checkWorkloadSelector(spec.workloadSelector, report.at('workloadSelector'));
  report.each('configPatches', spec.configPatches, (patch, at) => checkPatch(patch, target, at));
}

function checkPatch({ applyTo, match = {}, patch }: Patch, target: Target, report: Report): void {
  const operation = patch?.operation;
  if (operation === 'MERGE_AND_REPLACE_LIST') {
    differs(report.at('patch', 'operation'), target.mergeAndReplaceList, operation, 'it came with Istio 1.31');
  }
  if (match.context === 'WAYPOINT') return;
  if (!applyTo || applyTo === 'INVALID') report.missing('applyTo');
  else if (!patch) report.missing('patch');
  else if (!operation) report.at('patch').missing('operation');
  else if (!patch.value && operation !== 'REMOVE') report.at('patch').missing('value', `for ${operation}`);
  else {
    checkMatch(match, applyTo, report.at('match'));
    if (patch.value) checkValue(patch.value, applyTo, target, report.at('patch', 'value'));
  }
}

function checkMatch(match: Match, applyTo: ApplyTo, report: Report): void {
  if (match.proxy?.proxyVersion) report.at('proxy', 'proxyVersion').check(regex(match.proxy.proxyVersion));
  const suited = MATCH_KINDS[applyTo];
  for (const kind of ['listener', 'routeConfiguration', 'cluster'] as const) {
    if (suited && kind !== suited && match[kind])
      report.at(kind).error(`does not suit applyTo ${applyTo}`, { help: `match on ${suited}` });
  }
  const filter = match.listener?.filterChain?.filter;
  if (suited !== 'listener' || !filter) return;
  const at = report.at('listener', 'filterChain', 'filter');
  if (applyTo === 'LISTENER' || applyTo === 'FILTER_CHAIN')
    at.warn(`has no effect with applyTo ${applyTo}`, { code: 'no-effect' });
  checkFilterName(filter.name, at);
  if (!filter.subFilter || !filter.name) return;
  if (applyTo !== 'HTTP_FILTER') at.at('subFilter').error(`needs applyTo HTTP_FILTER, not ${applyTo}`);
  else if (currentName(filter.name, false) !== MANAGER)
    at.at('name').error(`must be ${MANAGER}, since only that has a subFilter`);
  else checkFilterName(filter.subFilter.name, at.at('subFilter'), true);
}

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));
const OLD_HTTP =
  words(`buffer cors csrf ext_authz fault grpc_http1_bridge grpc_json_transcoder grpc_web gzip health_check
  http_dynamo_filter ip_tagging lua rate_limit router squash`);
const OLD_NETWORK = words(
  'client_ssl_auth ext_authz http_connection_manager mongo_proxy ratelimit redis_proxy tcp_proxy',
);

/** Envoy once named its filters without their category. */
function currentName(name: string, isHttp: boolean): string {
  const short = name.startsWith('envoy.') ? name.slice('envoy.'.length) : '';
  if (/^listener\.(http_inspector|original_dst|original_src|proxy_protocol|tls_inspector)$/.test(short))
    return `envoy.filters.${short}`;
  if (OLD_NETWORK.has(short) && !(isHttp && OLD_HTTP.has(short))) return `envoy.filters.network.${short}`;
  if (!OLD_HTTP.has(short)) return name;
  return `envoy.filters.http.${short.replace('rate_limit', 'ratelimit').replace('http_dynamo_filter', 'dynamo')}`;
}

function checkFilterName(name: string | undefined, report: Report, isHttp = false): void {
  const current = name && currentName(name, isHttp);
  if (!name) report.missing('name');
  else if (current !== name) {
    const text = `is the old name ${quote(name)}, which matches no filter that Istio makes`;
    report.at('name').warn(text, { code: 'deprecated', help: `use ${current}` });
  }
}

function checkValue(json: Fields, applyTo: ApplyTo, target: Target, report: Report): void {
  const type = VALUE_TYPES[applyTo];
  const { value, errors, unknown, deprecated } = decode(envoySchema, type, json, { asIstiod: target.name === 'istio' });
  for (const { path, message } of errors) report.at(...path).error(`cannot be read: ${message}`);
  if (errors.length) return;
  for (const { path, message, typeName } of unknown) {
    const name = String(path.at(-1));
    const meant = nearest(
      name,
      envoySchema.message(typeName).fields.map((field) => field.name),
    );
    const help = meant && meant !== name ? `did you mean "${meant}"?` : undefined;
    report.at(...path).warn(`is dropped: ${message}`, { code: 'unknown-field', help });
  }
  for (const { path, message } of deprecated)
    report.at(...path).warn(`has an old type: ${message}`, { code: 'deprecated' });
  checkTypedConfigs(value, type, report);
}

function checkTypedConfigs(value: Fields, typeName: string, report: Report): void {
  const { byName } = envoySchema.message(typeName);
  if (byName.has('typedConfig') && !value.typedConfig && !value.configDiscovery) {
    report.warn('has no typed_config, and Envoy finds an extension by its type, not by its name', {
      code: 'deprecated',
    });
  }
  for (const [name, inner] of Object.entries(value)) {
    const field = byName.get(name);
    if (field && !field.mapKey && isObject(inner) && !field.type.startsWith('google.'))
      checkTypedConfigs(inner, field.type, report.at(name));
  }
}
