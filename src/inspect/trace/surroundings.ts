import type { HostPort } from '../../base/address.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import type { Origin } from '../../base/origin.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import type { ProxyIdentity } from '../../view/identity.ts';

/** A pod, with its proxy if it has one. */
export interface Peer {
  readonly id: string;
  readonly proxy?: ProxyIdentity;
}

/** What a trace needs to know besides each proxy's config: the cluster's DNS, its Services and its pods. */
export interface Surroundings {
  /** Whether it knows every pod. A config dump knows only its own. */
  readonly isWhole: boolean;
  /** The addresses of a name as a proxy's pod resolves it, or else the name. */
  lookUp(name: string, from: ProxyIdentity): readonly string[];
  /** What kube-proxy does with a connection to a Service's address. */
  behind(
    destination: HostPort,
  ):
    | { readonly name: string; readonly endpoints: readonly HostPort[]; readonly origins: readonly Origin[] }
    | undefined;
  peerAt(ip: string): Peer | undefined;
  /** The port of a gateway's pod that this port of its Service leads to. */
  targetPort(gateway: ProxyIdentity, port: number): number;
  /** Whether the Secret behind an SDS name is known not to be in the input. */
  lacksSecret(proxy: ProxyIdentity, name: string): boolean;
  principalOf(proxy: ProxyIdentity): string;
  /** Of its certificate. A config dump does not tell. */
  subjectOf?(proxy: ProxyIdentity): string | undefined;
  compile(proxy: ProxyIdentity): { readonly config: ProxyConfig; readonly diagnostics: readonly Diagnostic[] };
}
