import { present } from '../base/collections.ts';
import type { FilterChain, Listener } from './types.ts';

/** With the default chain last. */
export const chainsOf = ({ filterChains = [], defaultFilterChain }: Listener): FilterChain[] =>
  present([...filterChains, defaultFilterChain]);
