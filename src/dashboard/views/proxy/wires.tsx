import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { curveThrough } from '../graph/layout.ts';

function measure(frame: HTMLElement): string {
  const origin = frame.getBoundingClientRect();
  const starts = new Map(
    [...frame.querySelectorAll<HTMLElement>('[data-wire]')].map((each) => [each.dataset.wire, each]),
  );
  const edge = (element: Element, side: 'left' | 'right'): { x: number; y: number } => {
    const box = element.getBoundingClientRect();
    return { x: box[side] - origin.left, y: box.top + box.height / 2 - origin.top };
  };
  const wires = [...frame.querySelectorAll<HTMLElement>('[data-from]')].flatMap((end) => {
    const start = starts.get(end.dataset.from);
    return start ? [[curveThrough([edge(start, 'right'), edge(end, 'left')]), end.matches('.on-way')]] : [];
  });
  return JSON.stringify(wires);
}

/** Joins each element that has `data-from` to the one with that `data-wire`, wherever the browser has put them. */
export function Wired({ children }: { readonly children: ComponentChildren }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [wires, setWires] = useState('[]');
  const draw = (): void => void (frame.current && setWires(measure(frame.current)));
  useLayoutEffect(draw);
  useLayoutEffect(() => {
    const [resizing, growing] = [new ResizeObserver(draw), new MutationObserver(draw)];
    resizing.observe(frame.current as Element);
    growing.observe(frame.current as Element, { childList: true, subtree: true });
    return () => [resizing, growing].map((observer) => observer.disconnect());
  }, []);
  return (
    <div class="columns" ref={frame} data-arrows>
      <svg class="wires" aria-hidden="true">
        {(JSON.parse(wires) as [string, boolean][]).map(([path, isOnWay], at) => (
          <path key={at} d={path} class={isOnWay ? 'on-way' : ''} />
        ))}
      </svg>
      {children}
    </div>
  );
}
