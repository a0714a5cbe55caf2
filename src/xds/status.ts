import type { ResourceKind, XdsForm } from './resource-types.ts';

/** `stale`: something has yet to be sent or acknowledged. */
export type SyncState = 'synced' | 'stale' | 'rejected';

export interface TypeStatus {
  readonly state: SyncState;
  /** Envoy's reason for a rejection. */
  readonly error?: string | undefined;
}

export interface ProxyStatus {
  /** `POD.NAMESPACE`. */
  readonly id: string;
  /** The worst state of any type. */
  readonly state: SyncState;
  /** The types that it has subscribed to. */
  readonly types: Partial<Record<ResourceKind, TypeStatus>>;
  readonly form: XdsForm;
  readonly authenticated: boolean;
  /** In RFC 3339. */
  readonly connectedAt: string;
  readonly istioVersion?: string | undefined;
}

export function worstOf(states: readonly SyncState[]): SyncState {
  return states.includes('rejected') ? 'rejected' : states.includes('stale') ? 'stale' : 'synced';
}
