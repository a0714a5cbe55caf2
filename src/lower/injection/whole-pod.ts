// A pod as its user wrote it, with the fields that injection reads. Injection keeps all the others.
import type { Container, StringMap } from '../../resources/kubernetes.ts';
import type { HttpGet } from './layout.ts';

type Port = number | string;

/** A probe, or a lifecycle hook. */
export interface Check {
  readonly httpGet?: Omit<HttpGet, 'port'> & { readonly port: Port; readonly host?: string };
  readonly tcpSocket?: { readonly port: Port; readonly host?: string };
  readonly grpc?: { readonly port: number; readonly service?: string };
  readonly exec?: { readonly command: readonly string[] };
  readonly timeoutSeconds?: number;
  readonly [other: string]: unknown;
}

export interface Named {
  readonly name: string;
}

export interface WholeContainer extends Container {
  readonly readinessProbe?: Check;
  readonly livenessProbe?: Check;
  readonly startupProbe?: Check;
  readonly lifecycle?: { readonly postStart?: Check; readonly preStop?: Check };
  readonly resources?: { readonly requests?: object; readonly limits?: object };
  readonly securityContext?: { readonly runAsUser?: number; readonly [other: string]: unknown };
  readonly volumeMounts?: readonly (Named & { readonly mountPath?: unknown })[];
}

export interface WholePod {
  readonly metadata: { readonly namespace?: string; readonly labels?: StringMap; readonly annotations?: StringMap };
  readonly spec: {
    readonly containers: readonly WholeContainer[];
    readonly initContainers?: readonly WholeContainer[];
    readonly volumes?: readonly Named[];
    readonly hostNetwork?: boolean;
    readonly securityContext?: { readonly runAsUser?: number; readonly sysctls?: readonly Named[] };
  };
}
