import type { ObjectId } from '../base/diagnostic.ts';
import type { Protocol } from '../resources/protocol.ts';
import type { Labels } from './labels.ts';

export type { Protocol };

export interface ServicePort {
  readonly name: string;
  readonly port: number;
  readonly protocol: Protocol;
}

/** How a client finds a service's endpoints. An `alias` is an ExternalName Service. */
export type Resolution = 'endpoints' | 'dns' | 'dns-round-robin' | 'dynamic-dns' | 'passthrough' | 'alias';

/** One host of a Kubernetes Service or a ServiceEntry. It holds no endpoints, so that their churn leaves it equal. */
export interface Service {
  readonly object: ObjectId;
  readonly registry: 'kubernetes' | 'entry';
  readonly host: string;
  /** A Kubernetes Service's name; a ServiceEntry's host. */
  readonly name: string;
  readonly namespace: string;
  /** See `creationTime`. */
  readonly created: string;
  /** Virtual IPs, or a ServiceEntry's address or CIDR range. None for a headless service. */
  readonly addresses: readonly string[];
  readonly ports: readonly ServicePort[];
  readonly resolution: Resolution;
  readonly meshExternal: boolean;
  readonly labels?: Labels;
  readonly selector?: Labels;
  readonly exportTo?: readonly string[];
  /** The ExternalName Services that lead here. */
  readonly aliases?: readonly { readonly host: string; readonly namespace: string }[];
  /** For an `alias`, the host that it stands for. */
  readonly externalName?: string;
  /** Identities that its servers may have, besides those of its endpoints. */
  readonly identities?: readonly string[];
  /** Clients prefer the endpoints in their own zone, or on their own node. */
  readonly prefer?: 'zone' | 'node';
  /** Clients use only the endpoints on their own node. */
  readonly nodeLocal?: boolean;
  /** For a `passthrough` ServiceEntry, the port to dial in place of each service port that has a target port. */
  readonly passthroughPorts?: Readonly<Record<number, number>>;
}

/** A service port that leads to a given workload. */
export interface ServiceTarget {
  readonly service: Service;
  readonly port: ServicePort;
  readonly targetPort: number;
}

export const resolvesByDns = ({ resolution }: Pick<Service, 'resolution'>): boolean =>
  resolution === 'dns' || resolution === 'dns-round-robin';

/** A service with persistent sessions keeps its draining endpoints, so that the sessions on them can end. */
export const hasPersistentSessions = ({ labels }: Pick<Service, 'labels'>): boolean =>
  Boolean(labels?.['istio.io/persistent-session'] || labels?.['istio.io/persistent-session-header']);
