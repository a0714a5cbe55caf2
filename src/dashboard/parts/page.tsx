import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { route } from '../route.ts';
import { SourcePanel } from './source-panel.tsx';

interface PageProps {
  readonly title: string;
  readonly about?: ComponentChildren;
  readonly controls?: ComponentChildren;
  /** A `Panel` about what is selected. */
  readonly detail?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** A view above, and under it a dock for the selection and its source. */
export function Page({ title, about, controls, detail, children }: PageProps): VNode {
  const main = useRef<HTMLElement>(null);
  const { file, object } = route().params;
  const hasDock = Boolean(detail || file || object);
  useEffect(() => {
    document.title = `${title} · glassmesh`;
    main.current?.scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [title]);
  // The dock must not cover what opened it.
  useEffect(() => {
    const { activeElement } = document;
    if (hasDock && main.current?.contains(activeElement)) activeElement?.scrollIntoView({ block: 'nearest' });
  }, [hasDock]);
  return (
    <>
      <main ref={main} tabIndex={-1}>
        <div class="heading">
          <div>
            <h1>{title}</h1>
            {about && <p>{about}</p>}
          </div>
          <div class="controls">{controls}</div>
        </div>
        {children}
      </main>
      {hasDock && (
        <div class="dock">
          {detail}
          {(file || object) && <SourcePanel />}
        </div>
      )}
    </>
  );
}
