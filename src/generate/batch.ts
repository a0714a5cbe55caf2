/** The side of a proxy that a resource is built for, as an EnvoyFilter's `match.context` names it. */
export type Context = 'GATEWAY' | 'SIDECAR_INBOUND' | 'SIDECAR_OUTBOUND';

/** Resources that are built together. Proxies with the same view get the same batch, by identity. */
export interface Batch<Resource> {
  readonly context: Context;
  readonly resources: readonly Resource[];
}
