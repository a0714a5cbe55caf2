/** The side of a proxy that a resource is built for, as an EnvoyFilter's `match.context` names it. */
export type Context = 'GATEWAY' | 'SIDECAR_INBOUND' | 'SIDECAR_OUTBOUND';
