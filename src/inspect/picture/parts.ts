import type { Diagnostic, FieldPath, ObjectId } from '../../base/diagnostic.ts';
import type { BlamedType } from '../blame/choose-resources.ts';

/** Something that is drawn. Its fields are those that `blame` has for `resource`, under `path`. */
export interface Part {
  readonly name: string;
  readonly resource: { readonly type: BlamedType; readonly name: string };
  readonly path: FieldPath;
  /** The EnvoyFilters that made or changed anything in it. */
  readonly patchedBy?: readonly ObjectId[];
}

export interface Share {
  readonly cluster: string;
  readonly percent: number;
  readonly isMirror?: true;
}

export interface PicturedRoute extends Part {
  readonly match: string;
  readonly action: string;
  readonly to: readonly Share[];
}

export interface PicturedHost extends Part {
  readonly routes: readonly PicturedRoute[];
}

export interface PicturedFilter extends Part {
  readonly level: 'listener' | 'network' | 'http';
}

export interface PicturedChain extends Part {
  readonly tls?: 'mutual' | 'simple';
  readonly filters: readonly PicturedFilter[];
  /** Its place in `routeTables`, if it speaks HTTP. */
  readonly routeTable?: number;
  /** Where it sends TCP. */
  readonly to: readonly Share[];
}

export interface PicturedListener extends Part {
  readonly address: string;
  readonly direction: 'inbound' | 'outbound' | 'gateway';
  readonly chains: readonly PicturedChain[];
}

export interface PicturedEndpoint extends Part {
  /** `POD.NAMESPACE`, if a proxy has this address. */
  readonly proxy?: string;
  readonly health: string;
}

export interface PicturedCluster extends Part {
  readonly discovery: string;
  readonly endpoints: readonly PicturedEndpoint[];
}

export interface Picture {
  readonly proxy: string;
  /** Those that take the workload's own traffic come first, as do the chains for its ports. */
  readonly listeners: readonly PicturedListener[];
  readonly routeTables: readonly (readonly PicturedHost[])[];
  readonly clusters: readonly PicturedCluster[];
  readonly withheld: readonly ObjectId[];
  readonly diagnostics: readonly Diagnostic[];
}
