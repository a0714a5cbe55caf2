import type { ComponentChildren, VNode } from 'preact';
import { useSome } from '../../parts/some.tsx';

export const ROWS = 8;

export const Column = ({
  title,
  children,
}: {
  readonly title: string;
  readonly children: ComponentChildren;
}): VNode => (
  <section class="column" aria-label={title}>
    <h2 class="overline">{title}</h2>
    {children}
  </section>
);

/** The first few, and the selected one wherever it is. */
export function useRows<Item>(
  items: readonly Item[],
  selected: Item | undefined,
): [readonly Item[], ComponentChildren] {
  const [shown, more] = useSome(items, ROWS);
  return [selected && !shown.includes(selected) ? [...shown.slice(0, -1), selected] : shown, more];
}
