import type { FieldPath } from '../base/diagnostic.ts';
import type { TrafficPolicy } from '../mesh/destination-rules.ts';
import type { ResourceOf } from '../resources/kinds.ts';

export interface TlsBlock {
  readonly tls: NonNullable<TrafficPolicy['tls']>;
  readonly path: FieldPath;
}

function* blocksIn(policy: TrafficPolicy | undefined, ...at: FieldPath): Iterable<TlsBlock> {
  if (policy?.tls) yield { tls: policy.tls, path: [...at, 'trafficPolicy', 'tls'] };
  for (const [index, { tls }] of (policy?.portLevelSettings ?? []).entries()) {
    if (tls) yield { tls, path: [...at, 'trafficPolicy', 'portLevelSettings', index, 'tls'] };
  }
}

/** Every `tls` of a DestinationRule: its own, its ports' and its subsets'. */
export function tlsBlocksOf({ spec: { trafficPolicy, subsets = [] } }: ResourceOf<'DestinationRule'>): TlsBlock[] {
  return [
    ...blocksIn(trafficPolicy, 'spec'),
    ...subsets.flatMap((subset, at) => [...blocksIn(subset.trafficPolicy, 'spec', 'subsets', at)]),
  ];
}
