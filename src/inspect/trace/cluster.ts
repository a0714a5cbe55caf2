import type { HostPort } from '../../base/address.ts';
import { unique } from '../../base/collections.ts';
import { field, type Source } from '../../base/origin.ts';
import { unpack } from '../../envoy/any.ts';
import type { Cluster, ClusterLoadAssignment, Envoy } from '../../envoy/types.ts';
import { BLACK_HOLE_CLUSTER, PASSTHROUGH_CLUSTER, parseClusterName } from '../../generate/cluster-name.ts';
import { canonicalHost, isIp } from '../../mesh/ip.ts';
import { listValues } from '../../patch/miss.ts';
import { balance } from './endpoints.ts';
import { close, findNamed, type Hop, reply, type Sent, step } from './hop.ts';
import { authorityOf, setHeader, withoutPort } from './request.ts';
import { socketFor, startTls } from './tls.ts';
import { after, cite, end, namedIn, type Way } from './way.ts';

/** A filter's choice of a cluster. */
export interface Target {
  readonly name: string;
  readonly source: Source;
  /** If the router chose it: the status for a cluster that does not exist, and whether the endpoint names the host. */
  readonly http?: { readonly missing: number; readonly rewritesHost?: boolean };
}

function whyMissing({ config }: Hop, name: string): string {
  const wanted = parseClusterName(name);
  const missing = `the cluster ${name || '""'} does not exist`;
  if (!wanted?.host) return missing;
  const others = config.clusters.flat().flatMap((cluster) => parseClusterName(cluster.name ?? '') ?? []);
  const ofHost = others.filter(({ host }) => host === wanted.host);
  const ofPort = ofHost.filter(({ port }) => port === wanted.port);
  if (!ofHost.length) return `${missing}: the proxy sees no service ${wanted.host}`;
  if (!ofPort.length)
    return `${missing}: the service's ports are ${listValues(unique(ofHost.map(({ port }) => port)))}`;
  const subsets = ofPort.flatMap(({ subset }) => subset || []);
  return `${missing}: ${subsets.length ? `the subsets are ${listValues(subsets)}` : 'no DestinationRule gives the service subsets'}`;
}

function assignmentOf({ config }: Hop, cluster: Cluster): ClusterLoadAssignment | undefined {
  if (cluster.type !== 'EDS') return cluster.loadAssignment ?? {};
  const name = cluster.edsClusterConfig?.serviceName ?? cluster.name;
  return config.endpoints.flat().find(({ clusterName }) => clusterName === name);
}

function connect(
  hop: Hop,
  cluster: Cluster,
  { http }: Target,
  destination: HostPort,
  weight: number,
  endpoint?: Envoy<'envoy.config.endpoint.v3.LbEndpoint'>,
): Sent {
  const socket = socketFor(cluster, endpoint?.metadata);
  const layer = startTls(hop, cluster, socket, !!http);
  const hostname =
    http?.rewritesHost && (endpoint?.endpoint?.hostname ?? (isIp(destination.host) ? undefined : destination.host));
  const request = hostname && hop.request ? setHeader(hop.request, ':authority', hostname) : hop.request;
  return {
    flow: {
      source: hop.proxy.ips[0],
      destination,
      tls: layer ? [layer, ...hop.tls] : hop.tls,
      request,
      failure: hop.failure,
    },
    weight,
    origins: cite(field(endpoint, 'endpoint'), field(cluster, 'transportSocket'), endpoint?.metadata?.filterMetadata),
  };
}

function toEndpoints(hop: Hop, cluster: Cluster, target: Target): Way {
  const assignment = assignmentOf(hop, cluster);
  if (!assignment) {
    const message = 'the dump has no endpoints; take it with /config_dump?include_eds';
    return after(
      [step(hop, 'endpoint', message, [], 'uncertain')],
      end({ status: null, reason: `an endpoint of ${cluster.name} answers` }),
    );
  }
  const flows = balance(cluster, assignment).map(({ endpoint, weight }) => {
    // A Unix socket or an internal listener is within the pod.
    const { address = '127.0.0.1', portValue = hop.destination.port } = endpoint.endpoint?.address?.socketAddress ?? {};
    return connect(hop, cluster, target, { host: canonicalHost(address), port: portValue }, weight, endpoint);
  });
  if (flows.length) return hop.send(flows);
  if (cluster.name === BLACK_HOLE_CLUSTER)
    return close(
      hop,
      'endpoint',
      'the destination is not in the registry, and its traffic is dropped (REGISTRY_ONLY)',
      cite(target.source),
    );
  const subset = parseClusterName(cluster.name ?? '')?.subset;
  const why = assignment.endpoints?.some(({ lbEndpoints }) => lbEndpoints)
    ? 'none is healthy'
    : `no ready pod ${subset ? `has the labels of the subset ${subset}` : 'is behind the service'}`;
  return close(
    hop,
    'endpoint',
    `no healthy upstream in ${cluster.name}: ${why}`,
    cite(field(cluster, 'name'), cluster),
  );
}

function leave(hop: Hop, cluster: Cluster, target: Target): Way {
  const { destination, request } = hop;
  if (cluster.type === 'ORIGINAL_DST' || cluster.name === PASSTHROUGH_CLUSTER) {
    const port = cluster.originalDstLbConfig?.upstreamPortOverride ?? destination.port;
    return hop.send([connect(hop, cluster, target, { ...destination, port }, 1)]);
  }
  const custom = cluster.clusterType?.typedConfig;
  const members = unpack(custom, 'envoy.extensions.clusters.aggregate.v3.ClusterConfig')?.clusters;
  const first = members?.find((name) => {
    const member = findNamed(hop.config.clusters, name);
    return member && balance(member, assignmentOf(hop, member) ?? {}).length;
  });
  if (first) return enterCluster(hop, { ...target, name: first });
  if (!custom || members) return toEndpoints(hop, cluster, target);
  const named = target.http && request ? authorityOf(request) : (hop.sni ?? destination.host);
  const port = Number(/:(\d+)$/.exec(named)?.[1] ?? destination.port);
  const guess = step(
    hop,
    'cluster',
    `${cluster.clusterType?.name} finds its own endpoints, taken to be those of ${named}`,
    cite(cluster),
    'uncertain',
  );
  return after([guess], hop.send([connect(hop, cluster, target, { host: withoutPort(named), port }, 1)]));
}

export function enterCluster(hop: Hop, target: Target): Way {
  const { name, source, http } = target;
  const cluster = findNamed(hop.config.clusters, name);
  if (!cluster) return reply(hop, http?.missing ?? hop.failure, 'cluster', whyMissing(hop, name), cite(source));
  const origins = cite(source, field(cluster, 'name'), cluster);
  const gloss = name === PASSTHROUGH_CLUSTER ? ', since the proxy knows no service for this destination' : '';
  const steps = [step(hop, 'cluster', name + gloss, origins.length ? origins : namedIn(cluster.metadata))];
  for (const setting of [
    cluster.lbSubsetConfig,
    cluster.originalDstLbConfig?.useHttpHeader && cluster.originalDstLbConfig,
  ]) {
    if (setting)
      steps.push(
        step(
          hop,
          'cluster',
          "metadata or a header narrows the cluster's endpoints, which is not evaluated",
          cite(setting),
          'uncertain',
        ),
      );
  }
  return after(steps, leave(hop, cluster, target));
}
