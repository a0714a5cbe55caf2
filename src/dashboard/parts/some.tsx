import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { linkTo } from '../route.ts';

/** The first items of a list that may be long, and a button that shows more of them. */
export function useSome<Item>(items: readonly Item[], step: number): [readonly Item[], ComponentChildren] {
  const [most, setMost] = useState(step);
  const rest = items.length - most;
  const more = rest > 0 && (
    <button type="button" class="more" onClick={() => setMost(most * 2)}>
      {rest.toLocaleString('en')} more
    </button>
  );
  return [items.slice(0, most), more];
}

export function ProxyLinks({ ids, most = 6 }: { readonly ids: readonly string[]; readonly most?: number }): VNode {
  const [shown, more] = useSome(ids, most);
  return (
    <span class="chips">
      {shown.map((proxy) => (
        <a key={proxy} class="chip" href={linkTo('proxies', { proxy })}>
          {proxy}
        </a>
      ))}
      {more}
    </span>
  );
}
