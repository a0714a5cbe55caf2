import { compareText } from '../../../base/collections.ts';
import type { Cluster } from '../../../envoy/types.ts';
import { type SectionOf, sourceOf } from './section.ts';

/** The parts of `direction|port|subset|host`. Any other name is all host. */
function partsOf({ name = '' }: Cluster): { direction: string; port: string; subset: string; host: string } {
  const [direction = '', port = '', subset = '', host] = name.split('|');
  return host === undefined ? { direction: '', port: '', subset: '', host: name } : { direction, port, subset, host };
}

export const clusterSection: SectionOf = (config, { fqdn = '', direction = '', subset = '', port }) => {
  const shown = config.clusters
    .map((cluster) => ({ cluster, ...partsOf(cluster) }))
    .filter((one) => one.host.includes(fqdn) && one.direction.includes(direction) && one.subset.includes(subset))
    .filter((one) => !port || Number(one.port) === port)
    .sort((a, b) => compareText(a.host, b.host) || compareText(a.subset, b.subset) || Number(a.port) - Number(b.port));
  return {
    resources: shown.map(({ cluster }) => cluster),
    header: ['SERVICE FQDN', 'PORT', 'SUBSET', 'DIRECTION', 'TYPE', 'DESTINATION RULE'],
    rows: shown.map(({ cluster, ...parts }) => [
      ...[parts.host, parts.port, parts.subset, parts.direction].map((cell) => cell || '-'),
      cluster.type ?? cluster.clusterType?.name ?? 'STATIC',
      sourceOf(cluster.metadata),
    ]),
  };
};
