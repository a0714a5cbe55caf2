import { COPY_LABEL, type Facts, type RecordedTags, readFacts, SET_LABEL } from '../../adapt/metrics/tags.ts';
import { BLACK_HOLE_CLUSTER, INBOUND_PASSTHROUGH_CLUSTER, PASSTHROUGH_CLUSTER } from '../../generate/cluster-name.ts';
import { CLUSTER_ID } from '../../mesh/workload.ts';
import type { PEER_FIELDS } from '../../resources/label-expression.ts';

/** One end of a request. What is not known is empty. */
type Party = Readonly<Record<(typeof PEER_FIELDS)[number] | 'principal', string>>;

const UNKNOWN = 'unknown';
const NO_REVISION = 'latest';

/** By the name of the route or cluster. */
const OUTSIDE_SERVICES = new Map([
  ['allow_any', PASSTHROUGH_CLUSTER],
  ['block_all', BLACK_HOLE_CLUSTER],
  ...[PASSTHROUGH_CLUSTER, BLACK_HOLE_CLUSTER, INBOUND_PASSTHROUGH_CLUSTER].map((name) => [name, name] as const),
]);

function partyOf(description: readonly string[], principal: string): Party {
  const [workload = '', namespace = '', service = '', revision = '', cluster = workload && CLUSTER_ID] = description;
  return {
    workload,
    // The principal is what the peer has proved.
    namespace: /\/ns\/([^/]+)/.exec(principal)?.[1] ?? namespace,
    service,
    revision: revision || NO_REVISION,
    app: service,
    version: revision === NO_REVISION ? '' : revision,
    cluster,
    principal,
  };
}

/** A gateway that passes TLS through has no certificate to read, and a headless Service has no endpoint metadata. */
function peerOf({ endpoint, subject, peer }: Facts): Party {
  const unit = /(?:^|,)OU=([\w.-]*(?::[\w.-]*){3})(?:,|$)/.exec(subject)?.[1];
  return partyOf(unit?.split(':') ?? (endpoint ? endpoint.split(';') : []), peer);
}

function labelsOfParty(role: string, party: Party): Record<string, string> {
  return {
    [`${role}_workload`]: party.workload,
    [`${role}_workload_namespace`]: party.namespace,
    [`${role}_canonical_service`]: party.service,
    [`${role}_canonical_revision`]: party.revision,
    [`${role}_principal`]: party.principal,
    [`${role}_app`]: party.app,
    [`${role}_version`]: party.version,
    [`${role}_cluster`]: party.cluster,
  };
}

/** Istio's labels for a recorded statistic. `unit` describes the proxy's own workload, as its certificate does. */
export function standardLabels(tags: RecordedTags, unit = ''): Record<string, string> {
  const facts = readFacts(tags);
  const { reporter, protocol } = facts;
  const isServer = reporter === 'destination';
  const [own, peer] = [partyOf(unit.split(':'), facts.own), peerOf(facts)];
  const [source, destination] = isServer ? [peer, own] : [own, peer];
  const [host, name = host, namespace] = (facts.service || (isServer ? own.service : '')).split(' ');
  const labels: Record<string, string | undefined> = {
    reporter,
    ...labelsOfParty('source', source),
    ...labelsOfParty('destination', destination),
    destination_service: host,
    destination_service_name: OUTSIDE_SERVICES.get(facts.via) ?? name,
    destination_service_namespace: (!isServer && namespace) || destination.namespace,
  };
  // As in Istio, messages are counted without regard to how their call ends.
  const hasOutcome = tags.messages === undefined;
  if (hasOutcome) {
    labels.request_protocol = protocol;
    if (protocol !== 'tcp') labels.response_code = facts.code || '0';
    labels.response_flags = facts.flags || '-';
    labels.connection_security_policy = isServer ? (facts.peer && facts.own ? 'mutual_tls' : 'none') : UNKNOWN;
  }
  const peerSide = isServer ? 'downstream' : 'upstream';
  const added = Object.entries(tags).flatMap(([tag, value]: [string, string]): [string, string][] => {
    if (tag.startsWith(SET_LABEL)) return [[tag.slice(SET_LABEL.length), value || UNKNOWN]];
    if (!tag.startsWith(COPY_LABEL)) return [];
    const [side, field] = value.split('.');
    return [[tag.slice(COPY_LABEL.length), (side === peerSide && peer[field as keyof Party]) || UNKNOWN]];
  });
  const removed = tags.without?.split(' ') ?? [];
  return Object.fromEntries(
    [
      ...Object.entries(labels).map(([label, value]): [string, string] => [label, value || UNKNOWN]),
      ...(hasOutcome && protocol !== 'tcp' ? [['grpc_response_status', facts.status] as const] : []),
      ...added,
    ].filter(([label]) => !removed.includes(label)),
  );
}
