import type { Envoy } from '../../../envoy/types.ts';
import type { RenderedConfig } from '../../../inspect/rendering.ts';

/** The flags of `proxy-config` that narrow what it shows, with istioctl's meanings. */
export interface Filters {
  readonly address?: string;
  readonly port?: number;
  readonly type?: string;
  readonly name?: string;
  readonly fqdn?: string;
  readonly direction?: string;
  readonly subset?: string;
  readonly cluster?: string;
  readonly status?: string;
  readonly verbose?: boolean;
}

/** One subcommand's answer, for programs and for people. */
export interface Section {
  readonly resources: readonly object[];
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export type SectionOf = (config: RenderedConfig, filters: Filters) => Section;

/** `NAME.NAMESPACE` of the Istio object that a route or a cluster came from. */
export function sourceOf(metadata: Envoy<'envoy.config.core.v3.Metadata'> | undefined): string {
  const path = metadata?.filterMetadata?.istio?.config;
  const [namespace, , name] = typeof path === 'string' ? path.split('/').slice(-3) : [];
  return name ? `${name}.${namespace}` : '';
}

export function hostOf(address: Envoy<'envoy.config.core.v3.Address'> | undefined): string {
  return (
    address?.socketAddress?.address ?? address?.pipe?.path ?? address?.envoyInternalAddress?.serverListenerName ?? ''
  );
}

export const sameText = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
