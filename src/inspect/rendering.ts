import type { ProxyConfig } from '../compile/proxy-config.ts';
import { redactKeys, redactKeyText } from '../envoy/redact.ts';

/** A proxy's config as `render` prints it: each type is one list, in the order in which it is sent. */
export type RenderedConfig = { readonly [Kind in keyof ProxyConfig]: ProxyConfig[Kind][number] };

export function renderConfig(config: ProxyConfig): RenderedConfig {
  return {
    listeners: config.listeners.flat(),
    routes: config.routes.flat(),
    clusters: config.clusters.flat(),
    endpoints: config.endpoints.flat(),
    extensionConfigs: config.extensionConfigs.flat(),
  };
}

/** Without private keys. A prediction of istiod's config stays exact in all but a real key. */
export const renderWithoutKeys = (config: ProxyConfig, isPrediction: boolean): RenderedConfig =>
  renderConfig(isPrediction ? redactKeyText(config) : redactKeys(config));
