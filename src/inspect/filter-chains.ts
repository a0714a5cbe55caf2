import { present } from '../base/collections.ts';
import type { Envoy, Listener } from '../envoy/types.ts';

/** With the default chain last. */
export const chainsOf = ({
  filterChains = [],
  defaultFilterChain,
}: Listener): Envoy<'envoy.config.listener.v3.FilterChain'>[] => present([...filterChains, defaultFilterChain]);
