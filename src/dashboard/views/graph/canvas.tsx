import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { volumeOf } from '../../../inspect/graph/load.ts';
import { share } from '../../format.ts';
import { route } from '../../route.ts';
import { BoxCard, healthOf, heightOf, rateOf } from './box.tsx';
import { BOX_WIDTH, layOut } from './layout.ts';
import type { Call, Drawing } from './model.ts';
import { Padlock } from './tls.tsx';

/** Text is hard to read below this, so a wider graph scrolls. */
const SMALLEST_SCALE = 0.7;

function toneOf({ load, from, to }: Call): string {
  const { node = from } = route().params;
  const state = !load ? 'declared' : volumeOf(load) ? `flowing ${healthOf(load)}` : 'idle';
  return node === from || node === to ? state : `${state} aside`;
}

function Label({ call: { load, declared } }: { readonly call: Call }): VNode {
  if (!load || !volumeOf(load)) return <>{load ? 'idle' : declared?.reason}</>;
  return (
    <>
      <Padlock load={load} />
      {rateOf(load)}
      {healthOf(load) && <b class={`tone ${healthOf(load)}`}>{share(load.errors, load.requests)} fail</b>}
    </>
  );
}

export function Canvas({ boxes, calls: all }: Drawing): VNode {
  const calls = all.filter(({ from, to }) => from !== to);
  const shape = JSON.stringify({
    boxes: boxes.map((box) => [box.id, heightOf(box)]),
    calls: calls.map(({ from, to }) => [from, to]),
  });
  const layout = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(Number.POSITIVE_INFINITY);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect.width ?? room));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const zoom = Math.max(SMALLEST_SCALE, Math.min(1, room / layout.width));
  return (
    <div class="canvas" ref={frame}>
      <div style={{ width: `${layout.width}px`, height: `${layout.height}px`, zoom }}>
        <svg class="wires" aria-hidden="true">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerWidth="9"
            markerHeight="9"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <polygon points="0,0 8,4 0,8" fill="context-stroke" />
          </marker>
          {calls.map((call, at) => (
            <path
              key={`${call.from} ${call.to}`}
              class={toneOf(call)}
              d={layout.calls[at]?.path}
              marker-end="url(#arrow)"
            />
          ))}
        </svg>
        {calls.map((call, at) => {
          const { x, y } = layout.calls[at]?.label ?? {};
          return (
            <span
              key={`${call.from} ${call.to}`}
              class={`wire-label ${toneOf(call)}`}
              style={{ left: `${x}px`, top: `${y}px` }}
            >
              <Label call={call} />
            </span>
          );
        })}
        {boxes.map((box) => {
          const { x: left = 0, y: top = 0 } = layout.boxes.get(box.id) ?? {};
          return <BoxCard key={box.id} box={box} style={{ left, top, width: BOX_WIDTH, height: heightOf(box) }} />;
        })}
      </div>
    </div>
  );
}
