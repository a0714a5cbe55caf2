import { Wrench } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import type { Part } from '../../../inspect/picture/parts.ts';
import { withoutKind } from '../../format.ts';
import { NO_SOURCE } from '../../parts/source-link.tsx';
import { linkWith, type Params, route } from '../../route.ts';

interface TileProps {
  readonly part: Part;
  /** What a click puts in the address. */
  readonly opens: Params;
  readonly title: string;
  /** Whether it is on the way that is drawn. */
  readonly isOnWay?: boolean;
  /** What wires call it, and what the tile that its own wire comes from is called. */
  readonly wire?: string;
  readonly from?: string;
  readonly class?: string;
  readonly children?: ComponentChildren;
}

export function Tile({
  part: { name, patchedBy },
  opens,
  title,
  isOnWay,
  wire,
  from,
  children,
  ...rest
}: TileProps): VNode {
  const isOpen = Object.entries(opens).every(([key, value]) => route().params[key] === value);
  return (
    <a
      class={`tile ${rest.class ?? ''} ${isOnWay ? 'on-way' : ''} ${patchedBy ? 'patched' : ''}`}
      href={linkWith({ ...NO_SOURCE, ...opens })}
      title={name}
      aria-current={isOpen}
      data-wire={wire}
      data-from={from}
    >
      <b>{title}</b>
      {children && <small>{children}</small>}
      {patchedBy && (
        <span class="patch-mark" title={`Patched by ${patchedBy.map(withoutKind).join(', ')}`}>
          <Wrench role="img" aria-label="patched" aria-hidden={false} />
        </span>
      )}
    </a>
  );
}
