import type { Death } from '../agent/supervisor.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import type { Rollout } from '../server/control-plane.ts';

/** One of a pod's two processes. */
export interface ProcessName {
  readonly pod: string;
  readonly program: 'Envoy' | 'command';
}

/** What a running mesh has to tell its user. */
export type MeshEvent =
  | { readonly type: 'diagnostic'; readonly diagnostic: Diagnostic }
  | ({ readonly type: 'died'; readonly logFile: string } & ProcessName & Death)
  | ({ readonly type: 'recovered' } & ProcessName)
  | { readonly type: 'access'; readonly pod: string; readonly line: string }
  /** A process started or stopped serving, or a port opened or closed. */
  | { readonly type: 'state' }
  | {
      readonly type: 'saved';
      readonly files: readonly string[];
      readonly edited: readonly ObjectId[];
      readonly rollout: Rollout;
      readonly started: readonly string[];
      readonly stopped: readonly string[];
    };
