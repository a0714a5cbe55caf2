// Envoy records only the few facts that differ from request to request, and Istio's 25 labels are worked out from them
// at each scrape. That keeps a request cheap, and the config the same for every workload.
import { isObject } from '../../envoy/json.ts';
import type { Cluster, Envoy } from '../../envoy/types.ts';
import { labelSource } from '../../resources/label-expression.ts';

export type Reporter = 'source' | 'destination';
export type MeteredProtocol = 'http' | 'grpc' | 'tcp';
export type Tag = Envoy<'envoy.extensions.access_loggers.stats.v3.Config.Tag'>;

/** The prefix that these statistics have in Istio's proxy too, and by which users choose their histogram buckets. */
export const SCOPE = 'istiocustom';

/** In this order in one tag, since each tag costs time on every request. The last is the only one that users spell. */
const FACTS = [
  'reporter',
  'protocol',
  'flags',
  'code',
  'status',
  'service',
  'endpoint',
  'subject',
  'peer',
  'own',
  'via',
] as const;
const SEPARATOR = '\t';

/**
 * What Envoy does not know is empty.
 * - `service`: `HOST NAME NAMESPACE`, or else the Host header.
 * - `endpoint`: `workload;namespace;name;revision;cluster`.
 * - `subject` and `peer`: the subject and the URI of the peer's certificate. `own` is the URI of the proxy's.
 * - `via`: the route or cluster, which tells of traffic that is passed through or dropped.
 */
export type Facts = Readonly<Record<(typeof FACTS)[number], string>>;

/** The tags of a recorded statistic. */
export interface RecordedTags {
  readonly facts?: string;
  /** `REQUESTS,RESPONSES` of one gRPC call. */
  readonly messages?: string;
  /** The labels to leave out, with spaces between them. */
  readonly without?: string;
}

/** Before a label's name, the tags that give it a value, and that copy a field of the peer into it. */
export const SET_LABEL = 'set_';
export const COPY_LABEL = 'copy_';

const SERVICE = '%CLUSTER_METADATA(glassmesh:service)%';
const SERVICE_OR_HOST = `%COALESCE(${JSON.stringify({
  operators: [
    { command: 'CLUSTER_METADATA', param: 'glassmesh:service' },
    { command: 'REQ', param: ':authority' },
  ],
})})%`;

export function factsTag(reporter: Reporter, protocol: MeteredProtocol, fallsBackToHost: boolean): Tag {
  const side = reporter === 'source' ? 'UPSTREAM' : 'DOWNSTREAM';
  const formats: Facts = {
    reporter,
    protocol,
    flags: '%RESPONSE_FLAGS%',
    code: protocol === 'tcp' ? '' : '%RESPONSE_CODE%',
    status: protocol === 'grpc' ? '%GRPC_STATUS_NUMBER%' : '',
    service: fallsBackToHost ? SERVICE_OR_HOST : SERVICE,
    endpoint: reporter === 'source' ? '%UPSTREAM_METADATA(istio:workload)%' : '',
    subject: `%${side}_PEER_SUBJECT%`,
    peer: `%${side}_PEER_URI_SAN%`,
    own: `%${side}_LOCAL_URI_SAN%`,
    via: reporter === 'source' && protocol !== 'tcp' ? '%ROUTE_NAME%' : '%UPSTREAM_CLUSTER_RAW%',
  };
  return { name: 'facts', valueFormat: FACTS.map((name) => formats[name]).join(SEPARATOR) };
}

export function readFacts({ facts = '' }: RecordedTags): Facts {
  const values = facts.split(SEPARATOR);
  return Object.fromEntries(FACTS.map((name, at) => [name, values[at] ?? ''])) as Facts;
}

/** A label that Prometheus takes, and that is not the one of its histograms. */
const labelName = (name: string): string => name.replace(/\W/g, '_').replace(/^(?=\d|le$|$)/, '_');

function labelTag(name: string, expression: string): Tag {
  const source = labelSource(expression);
  if ('peer' in source) return { name: COPY_LABEL + name, valueFormat: source.peer };
  return { name: SET_LABEL + name, valueFormat: ('format' in source && source.format) || 'unknown' };
}

/** The tags that carry one metric's overrides. Of those for one label, the last holds. */
export function overrideTags(overrides: readonly Envoy<'stats.MetricConfig'>[]): Tag[] {
  const expressions = new Map<string, string | undefined>();
  for (const { tagsToRemove = [], dimensions = {} } of overrides) {
    for (const name of tagsToRemove) expressions.set(labelName(name), undefined);
    for (const [name, expression] of Object.entries(dimensions)) expressions.set(labelName(name), expression);
  }
  const removed = [...expressions.keys()].filter((name) => expressions.get(name) === undefined);
  return [
    ...(removed.length ? [{ name: 'without', valueFormat: removed.join(' ') }] : []),
    ...[...expressions].flatMap(([name, expression]) => (expression === undefined ? [] : [labelTag(name, expression)])),
  ];
}

/** A format string can read a cluster's metadata only where that is a plain string. No Host header has a space. */
export function withServiceName(cluster: Cluster): Cluster {
  const filterMetadata = cluster.metadata?.filterMetadata;
  const services = filterMetadata?.istio?.services;
  const first: unknown = Array.isArray(services) && services[0];
  if (!isObject(first)) return cluster;
  const glassmesh = { ...filterMetadata?.glassmesh, service: [first.host, first.name, first.namespace].join(' ') };
  return { ...cluster, metadata: { ...cluster.metadata, filterMetadata: { ...filterMetadata, glassmesh } } };
}
