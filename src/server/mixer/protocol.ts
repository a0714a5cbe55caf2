// Between the control plane and a Mixer, be that a thread or a process.
import type { HostPort } from '../../base/address.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import type { Update } from '../../mixer/policy.ts';

/** On the xDS port. Each response is an `Update` in JSON. */
export const WATCH_MIXER = '/glassmesh.v1.Mixer/Watch';

export interface ReplicaSettings {
  readonly adapters: readonly string[];
  readonly grpc: HostPort;
  readonly metrics: HostPort;
}

export interface ThreadSettings extends ReplicaSettings {
  /** Only the control plane's thread can reach the mesh's Services. */
  readonly dialsThroughParent: boolean;
}

export interface ReplicaAddresses {
  readonly grpc: HostPort;
  readonly metrics: HostPort;
}

export type ToThread =
  | { readonly type: 'update'; readonly update: Update }
  | { readonly type: 'dialled'; readonly id: number; readonly port?: number; readonly error?: string };

export type FromThread =
  | { readonly type: 'followed' }
  | ({ readonly type: 'listening' } & ReplicaAddresses)
  | { readonly type: 'failed' | 'diagnostic'; readonly diagnostic: Diagnostic }
  | { readonly type: 'dial'; readonly id: number; readonly destination: HostPort };
