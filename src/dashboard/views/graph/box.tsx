import { Box as Cube, DoorOpen, Folder, Globe, Server } from 'lucide-preact';
import type { VNode } from 'preact';
import { type Load, quantileOf, totalOf, volumeOf } from '../../../inspect/graph/load.ts';
import { count, duration, number, proxies, share } from '../../format.ts';
import { linkWith, route } from '../../route.ts';
import type { Box } from './model.ts';
import { Shield } from './tls.tsx';

const ICONS = {
  gateway: DoorOpen,
  service: Server,
  workload: Cube,
  external: Globe,
  outside: Globe,
  namespace: Folder,
};
const MOST_WORKLOADS = 4;
/** These are also in graph.css. */
const HEIGHTS = { head: 56, figures: 44, workload: 22, end: 6 };

const listed = ({ workloads }: Box): Box['workloads'] =>
  workloads.length > 1 ? workloads.slice(0, MOST_WORKLOADS) : [];

export function heightOf(box: Box): number {
  const { length } = listed(box);
  return HEIGHTS.head + (box.flows.length && HEIGHTS.figures) + (length && length * HEIGHTS.workload + HEIGHTS.end);
}

export const proxiesOf = (box: Box): Set<string> =>
  new Set((box.members ?? [box]).flatMap(({ workloads }) => workloads.flatMap((each) => each.proxies)));

export function healthOf({ errors, requests }: Load): 'bad' | 'warn' | '' {
  return errors > 0.05 * requests ? 'bad' : errors > 0.001 * requests ? 'warn' : '';
}

export const rateOf = ({ requests, connections }: Load): string =>
  connections > requests ? `${number(connections)} conn/s` : `${number(requests)}/s`;

function captionOf(box: Box): string {
  const { kind, namespace, members } = box;
  const { size } = proxiesOf(box);
  if (members) return `${count(members.length, 'service')} · ${proxies(size)}`;
  if (kind === 'outside') return 'has no proxy';
  return [namespace, kind === 'external' ? 'external' : size ? proxies(size) : 'no proxy'].filter(Boolean).join(' · ');
}

export function BoxCard({ box }: { readonly box: Box }): VNode {
  const Icon = ICONS[box.kind];
  const load = totalOf(box.flows);
  const href = linkWith(box.members ? { namespace: box.name, node: undefined } : { node: box.id });
  return (
    <a class={`card box ${box.kind} ${healthOf(load)}`} href={href} aria-current={route().params.node === box.id}>
      <span class="box-head">
        <Icon />
        <b title={box.name}>{box.name}</b>
        <small>{captionOf(box)}</small>
        <Shield modes={box.mtls} />
      </span>
      {box.flows.length > 0 && (
        <span class="figures">
          <span>
            <b>{number(volumeOf(load))}</b>
            <small>{load.connections > load.requests ? 'conn/s' : 'req/s'}</small>
          </span>
          <span>
            <b class={`tone ${healthOf(load)}`}>{share(load.errors, load.requests)}</b>
            <small>errors</small>
          </span>
          <span>
            <b>{duration(quantileOf(load, 0.99))}</b>
            <small>p99</small>
          </span>
        </span>
      )}
      {listed(box).map(({ name }) => {
        const own = volumeOf(totalOf(box.flows.filter(({ workload }) => workload === name)));
        return (
          <span key={name} class="box-workload">
            <span>{name}</span>
            {volumeOf(load) > 0 &&
              box.kind !== 'gateway' && [
                <span key="bar" class="share" style={{ '--share': `${(100 * own) / volumeOf(load)}%` }} />,
                <span key="share">{Math.round((100 * own) / volumeOf(load))}%</span>,
              ]}
          </span>
        );
      })}
    </a>
  );
}
