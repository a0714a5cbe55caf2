import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { volumeOf } from '../../../inspect/graph/load.ts';
import { share } from '../../format.ts';
import { route } from '../../route.ts';
import { BoxCard, healthOf, heightOf, rateOf } from './box.tsx';
import { foldFans, type Spot } from './fans.ts';
import { layOut } from './layout.ts';
import type { Call, Drawing } from './model.ts';
import { Padlock } from './tls.tsx';

/** Text is hard to read below this, so a wider graph scrolls. */
const SMALLEST_SCALE = 0.7;
const BOX_WIDTH = 200;
const FAN = { columns: 4, gap: 12, edge: 16, caption: 29, height: 560 };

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

function sizeOf({ boxes }: Spot): [width: number, height: number] {
  if (boxes.length === 1) return [BOX_WIDTH, heightOf(boxes[0])];
  const columns = Math.min(FAN.columns, Math.ceil(Math.sqrt(boxes.length / 2)));
  const height = Math.ceil(boxes.length / columns) * (Math.max(...boxes.map(heightOf)) + FAN.gap);
  return [columns * (BOX_WIDTH + FAN.gap) + FAN.edge, Math.min(FAN.height, height + FAN.edge + FAN.caption)];
}

export function Canvas(drawing: Drawing): VNode {
  const { spots, calls } = foldFans(drawing);
  const shape = JSON.stringify({
    boxes: spots.map((spot) => [spot.id, ...sizeOf(spot)]),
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
        {spots.map((spot) => {
          const [{ x, y } = { x: 0, y: 0 }, [width, height]] = [layout.boxes.get(spot.id), sizeOf(spot)];
          const style = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
          return (
            <div key={spot.id} class={spot.boxes.length > 1 ? 'spot fan' : 'spot'} style={style}>
              {spot.boxes.length > 1 && (
                <h2 class="overline">
                  {spot.boxes.length} with the same calls{height === FAN.height && '; scroll for more'}
                </h2>
              )}
              {spot.boxes.map((box) => (
                <BoxCard key={box.id} box={box} />
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
