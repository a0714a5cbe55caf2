import type { Labels } from '../mesh/labels.ts';

export type ProxyRole = 'sidecar' | 'gateway';

/** What a proxy says about itself when it connects, or what its Pod would say. */
export interface ProxyIdentity {
  /** `POD.NAMESPACE`. */
  readonly id: string;
  readonly name: string;
  readonly namespace: string;
  readonly role: ProxyRole;
  readonly ips: readonly string[];
  readonly serviceAccount: string;
  readonly labels: Labels;
  readonly annotations: Labels;
  /** The top-level strings of its node metadata, such as `ISTIO_VERSION` and `INTERCEPTION_MODE`. */
  readonly metadata: Readonly<Record<string, string>>;
  /** Node metadata `PROXY_CONFIG`, as sent. */
  readonly proxyConfig?: Readonly<Record<string, unknown>>;
  /** `region/zone/subzone`, from the node. */
  readonly locality?: string;
  /**
   * The extensions that it was built with: names and type names, sorted. `stock` is Envoy's own build, assumed offline.
   * A proxy that sends no list is taken to be Istio's.
   */
  readonly extensions?: readonly string[] | 'stock';
}
