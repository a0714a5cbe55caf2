import { formatHostPort } from '../../../base/address.ts';
import { compareText } from '../../../base/collections.ts';
import type { ClusterLoadAssignment, Envoy } from '../../../envoy/types.ts';
import { type Filters, hostOf, type SectionOf, sameText } from './section.ts';

type Member = Envoy<'envoy.config.endpoint.v3.LbEndpoint'>;

/** Envoy treats an endpoint without a status as healthy. */
const statusOf = (member: Member): string => member.healthStatus ?? 'HEALTHY';

function addressOf({ endpoint }: Member): string {
  const [host, port] = [hostOf(endpoint?.address), endpoint?.address?.socketAddress?.portValue];
  return port === undefined ? host : formatHostPort({ host, port });
}

/** The assignment with only the endpoints that the filters let through, if there are any. */
function narrowed(assignment: ClusterLoadAssignment, { address, port, status }: Filters): ClusterLoadAssignment[] {
  if (!address && !port && !status) return [assignment];
  const isWanted = (member: Member): boolean =>
    (!address || sameText(hostOf(member.endpoint?.address), address)) &&
    (!port || member.endpoint?.address?.socketAddress?.portValue === port) &&
    (!status || sameText(statusOf(member), status));
  const endpoints = assignment.endpoints
    ?.map((group) => ({ ...group, lbEndpoints: group.lbEndpoints?.filter(isWanted) }))
    .filter((group) => group.lbEndpoints?.length);
  return endpoints?.length ? [{ ...assignment, endpoints }] : [];
}

export const endpointSection: SectionOf = (config, filters) => {
  const inline = config.clusters.flatMap((cluster) => cluster.loadAssignment ?? []);
  const resources = [...config.endpoints, ...inline]
    .filter(({ clusterName = '' }) => !filters.cluster || sameText(clusterName, filters.cluster))
    .flatMap((assignment) => narrowed(assignment, filters))
    .sort((a, b) => compareText(a.clusterName ?? '', b.clusterName ?? ''));
  return {
    resources,
    header: ['ENDPOINT', 'STATUS', 'LOCALITY', 'CLUSTER'],
    rows: resources.flatMap(({ clusterName = '', endpoints = [] }) =>
      endpoints.flatMap(({ locality, lbEndpoints = [] }) => {
        const place = [locality?.region, locality?.zone, locality?.subZone].filter(Boolean).join('/');
        return lbEndpoints.map((member) => [addressOf(member), statusOf(member), place || '-', clusterName]);
      }),
    ),
  };
};
