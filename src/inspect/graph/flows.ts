// Istio's standard metrics, as the traffic between workloads and services.
import { groupBy } from '../../base/collections.ts';
import { type Load, NO_LOAD, totalOf, volumeOf } from './load.ts';

export const REQUESTS = 'istio_requests_total';
export const CONNECTIONS = 'istio_tcp_connections_opened_total';
export const DURATIONS = 'istio_request_duration_milliseconds_bucket';

/** The only labels that are read. */
export const FLOW_LABELS = [
  'reporter',
  'source_workload',
  'source_workload_namespace',
  'destination_service',
  'destination_service_name',
  'destination_workload',
  'destination_principal',
  'connection_security_policy',
  'response_code',
  'grpc_response_status',
  'le',
] as const;

export interface Series {
  readonly name: string;
  readonly labels: Readonly<Partial<Record<(typeof FLOW_LABELS)[number], string>>>;
  readonly perSecond: number;
}

export interface Flow extends Load {
  /** `WORKLOAD.NAMESPACE`. None for a caller outside the mesh. */
  readonly from?: string;
  /** The service's host. */
  readonly to: string;
  /** The workload that answered, if any. */
  readonly workload?: string;
}

export interface Traffic {
  /** None where nothing measures it. */
  readonly source?: 'proxies' | 'prometheus';
  readonly flows: readonly Flow[];
  /** How far back the rates reach. 0 until there are two readings. */
  readonly seconds: number;
  /** Why some of it may be missing. */
  readonly warnings?: readonly string[];
}

const known = (label: string | undefined): string | undefined => (label && label !== 'unknown' ? label : undefined);

function loadOf({ name, labels, perSecond }: Series): Load {
  if (name === DURATIONS) return { ...NO_LOAD, buckets: { [labels.le ?? '']: perSecond } };
  const { reporter, response_code: code = '', grpc_response_status: status } = labels;
  const isMutual =
    reporter === 'source' ? known(labels.destination_principal) : labels.connection_security_policy === 'mutual_tls';
  const isError = name === REQUESTS && (code === '0' || code.startsWith('5') || Number(status) > 0);
  // A request that the caller's proxy may have answered itself says nothing about TLS.
  const hasArrived = reporter !== 'source' || (!isError && !code.startsWith('4'));
  const tls = isMutual ? { mutual: perSecond } : hasArrived ? { plain: perSecond } : {};
  if (name === CONNECTIONS) return { ...NO_LOAD, ...tls, connections: perSecond };
  const outcome = isError ? { errors: perSecond } : code.startsWith('4') ? { refusals: perSecond } : {};
  return { ...NO_LOAD, ...tls, ...outcome, requests: perSecond };
}

function endsOf({ labels }: Series): Pick<Flow, 'from' | 'to' | 'workload'> {
  const caller = known(labels.source_workload);
  return {
    from: caller && `${caller}.${labels.source_workload_namespace}`,
    to: known(labels.destination_service) ?? known(labels.destination_service_name) ?? 'unknown',
    workload: known(labels.destination_workload),
  };
}

function gather(series: readonly Series[]): Flow[] {
  return [...groupBy(series, (each) => JSON.stringify(endsOf(each))).values()].map((alike) => ({
    ...endsOf(alike[0]),
    ...totalOf(alike.map(loadOf)),
  }));
}

/** Two proxies are read at slightly different times. */
const SKEW = 0.1;

function scaled(flow: Flow, share: number): Flow {
  const { from, to, workload, buckets, ...rates } = flow;
  const scale = <Counts extends Record<string, number>>(counts: Counts): Counts =>
    Object.fromEntries(Object.entries(counts).map(([key, count]) => [key, count * share])) as Counts;
  return { from, to, workload, ...scale(rates), buckets: scale(buckets) };
}

/** Both ends report a call. The caller's word counts, since only it knows of the calls that never arrive. */
export function flowsOf(series: readonly Series[]): Flow[] {
  const sent = gather(series.filter(({ labels }) => labels.reporter === 'source'));
  const byService = groupBy(sent, ({ to }) => to);
  const callers = new Set(sent.map(({ from }) => from));
  const others = gather(series.filter(({ labels }) => labels.reporter !== 'source')).flatMap((flow) => {
    if (flow.from !== undefined) return callers.has(flow.from) ? [] : flow;
    // Without mutual TLS the server cannot tell a caller in the mesh, which has reported the call, from any other.
    const reported = (byService.get(flow.to) ?? []).filter(
      ({ workload, mutual }) => workload === flow.workload && !mutual,
    );
    if (!reported.length) return flow;
    const share = 1 - volumeOf(totalOf(reported)) / volumeOf(flow);
    return share > SKEW ? scaled(flow, share) : [];
  });
  return [...sent, ...others];
}
