import { compareText, uniqueBy } from '../base/collections.ts';
import { field, from } from '../base/origin.ts';
import { query } from '../base/query.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { isIp } from './ip.ts';
import { objects } from './objects.ts';
import { TOPOLOGY } from './workload.ts';

/** The way into a network for clients outside it. */
export interface NetworkGateway {
  readonly network: string;
  readonly address: string;
  readonly port: number;
}

const GATEWAY_PORT = 'networking.istio.io/gatewayPort';

const labelledServices = objects('Service').index(({ metadata }) => (metadata.labels?.[TOPOLOGY.network] ? [''] : []));

function gatewaysOf({ metadata: { labels }, spec, status }: ResourceOf<'Service'>): NetworkGateway[] {
  const port = Number(labels?.[GATEWAY_PORT]) || 15443;
  if (!spec.ports?.some((each) => each.port === port)) return [];
  const balancers = spec.type === 'LoadBalancer' ? (status?.loadBalancer?.ingress ?? []) : [];
  const sources = [
    field(labels, TOPOLOGY.network, GATEWAY_PORT),
    field(status, 'loadBalancer'),
    field(spec, 'externalIPs'),
  ];
  return [...balancers.map(({ ip = '' }) => ip), ...(spec.externalIPs ?? [])]
    .filter(isIp)
    .map((address) => from(sources, { network: labels?.[TOPOLOGY.network] ?? '', address, port }));
}

/** The external addresses of the Services that are labelled with a network. */
export const networkGateways = query('networkGateways', (db): readonly NetworkGateway[] =>
  uniqueBy(
    labelledServices(db, '').flatMap(gatewaysOf),
    ({ network, address, port }) => `${network} ${address} ${port}`,
  ).sort((a, b) => compareText(a.address, b.address) || a.port - b.port),
);
