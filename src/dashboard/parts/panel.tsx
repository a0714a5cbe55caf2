import { X } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { linkWith, type Params } from '../route.ts';

interface PanelProps {
  readonly label: string;
  readonly title: ComponentChildren;
  readonly controls?: ComponentChildren;
  /** What to take out of the address to close it. */
  readonly closes: Params;
  readonly children: ComponentChildren;
}

/** It takes the focus from a link that was opened by keyboard, and gives it back. */
export function Panel({ label, title, controls, closes, children }: PanelProps): VNode {
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const opener = document.querySelector<HTMLElement>('a:focus-visible');
    if (opener) body.current?.focus({ preventScroll: true });
    return () => opener?.focus({ preventScroll: true });
  }, []);
  return (
    <section class="panel" aria-label={label}>
      <header>
        <span class="overline">{label}</span>
        <h2>{title}</h2>
        {controls}
        <a class="icon" href={linkWith(closes)} title="Close" aria-keyshortcuts="Escape">
          <X />
        </a>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div class="panel-body" ref={body} tabIndex={0} data-arrows>
        {children}
      </div>
    </section>
  );
}
