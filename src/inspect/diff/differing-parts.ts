import { byLastCall } from '../../base/cached.ts';
import { differingMiddles } from '../../base/chunks.ts';
import { CONFIG_TYPES, NO_CONFIG, type Parts, type ProxyConfig } from '../../compile/proxy-config.ts';

export type Sides<Value> = readonly [before: Value, after: Value];

const middlesOf = byLastCall((before: Parts<object>, after: Parts<object>): Sides<Parts<object>> => {
  if (before.length !== after.length) return [before, after];
  const middles = before.flatMap((list, at) => (list === after[at] ? [] : [differingMiddles(list, after[at] ?? [])]));
  return [middles.map(([olds]) => olds), middles.map(([, news]) => news)];
});

/** Two configs without most of what they share. They differ as the whole ones do, and keep little alive. */
export function withoutShared([before, after]: Sides<ProxyConfig>): Sides<ProxyConfig> {
  let sides: Sides<ProxyConfig> = [NO_CONFIG, NO_CONFIG];
  for (const type of CONFIG_TYPES) {
    if (before[type] === after[type]) continue;
    const [olds, news] = middlesOf(before[type], after[type]);
    sides = [
      { ...sides[0], [type]: olds },
      { ...sides[1], [type]: news },
    ];
  }
  return sides;
}
