// What is drawn of the graph: the traffic joined to the config's nodes, and cut down to what a person can read.
import { groupBy, unique } from '../../../base/collections.ts';
import type { Flow } from '../../../inspect/graph/flows.ts';
import type { DeclaredCall, ServiceGraph } from '../../../inspect/graph/graph.ts';
import { type Load, totalOf } from '../../../inspect/graph/load.ts';
import type { GraphNode } from '../../../inspect/graph/nodes.ts';
import { fits } from '../../format.ts';

export interface Box extends Omit<GraphNode, 'kind'> {
  readonly kind: GraphNode['kind'] | 'namespace' | 'outside';
  /** What it receives, or for a gateway what it passes on. */
  readonly flows: readonly Flow[];
  /** For a namespace. */
  readonly members?: readonly Box[];
}

export interface Call {
  readonly from: string;
  readonly to: string;
  readonly load?: Load;
  readonly declared?: DeclaredCall;
}

export interface Drawing {
  readonly boxes: readonly Box[];
  readonly calls: readonly Call[];
  /** How many more boxes fit the search. */
  readonly omitted?: number;
}

const OUTSIDE = 'outside the mesh';
/** Past this, the whole mesh is shown by namespace. */
export const MOST_AT_ONCE = 40;
const MOST_DRAWN = 120;

export function merged(calls: readonly Call[]): Call[] {
  return [...groupBy(calls, ({ from, to }) => `${from}\n${to}`).values()].map((same) => {
    const loads = same.flatMap(({ load }) => load ?? []);
    const declared = same.find((call) => call.declared)?.declared;
    return { from: same[0].from, to: same[0].to, declared, load: loads.length ? totalOf(loads) : undefined };
  });
}

export function wholeMesh({ nodes, calls }: ServiceGraph, flows: readonly Flow[]): Drawing {
  // A workload's calls are drawn from the service that has it most to itself.
  const homes = new Map(
    nodes
      .toSorted((a, b) => b.workloads.length - a.workloads.length)
      .flatMap(({ id, namespace, workloads }) => workloads.map(({ name }) => [`${name}.${namespace}`, id])),
  );
  const callerOf = ({ from }: Flow): string => (from === undefined ? OUTSIDE : (homes.get(from) ?? from));
  const received = groupBy(flows, ({ to }) => to);
  const sent = groupBy(flows, callerOf);
  const known = new Set(nodes.map(({ id }) => id));
  const strangers = unique([...sent.keys(), ...received.keys()])
    .filter((id) => !known.has(id))
    .map(
      (id): Omit<Box, 'flows'> => ({
        id,
        name: id,
        kind: received.has(id) ? 'external' : 'outside',
        namespace: '',
        workloads: [],
        mtls: [],
      }),
    );
  return {
    boxes: [...nodes, ...strangers].map((node) => ({
      ...node,
      flows: (node.kind === 'gateway' || node.kind === 'outside' ? sent : received).get(node.id) ?? [],
    })),
    calls: merged([
      ...calls.map((declared) => ({ from: declared.from, to: declared.to, declared })),
      ...flows.map((load) => ({ from: callerOf(load), to: load.to, load })),
    ]),
  };
}

export function byNamespace({ boxes, calls }: Drawing): Drawing {
  const homeOf = ({ kind, namespace, id }: Box): string =>
    namespace && kind !== 'gateway' ? `namespace ${namespace}` : id;
  const homes = new Map(boxes.map((box) => [box.id, homeOf(box)]));
  const joined = calls.map(({ from, to, ...call }) => ({
    ...call,
    from: homes.get(from) ?? from,
    to: homes.get(to) ?? to,
  }));
  return {
    boxes: [...groupBy(boxes, homeOf)].map(([id, members]): Box => {
      const [first] = members;
      if (id === first.id) return first;
      const { namespace } = first;
      const flows = members.flatMap((each) => each.flows);
      const mtls = unique(members.flatMap((each) => each.mtls));
      return { id, kind: 'namespace', name: namespace, namespace, workloads: [], mtls, flows, members };
    }),
    calls: merged(joined.filter(({ from, to }) => from !== to)),
  };
}

/** The boxes that fit, and those that they call or that call them. */
export function narrowed(
  { boxes, calls }: Drawing,
  namespace: string | undefined,
  search: string | undefined,
): Drawing {
  const found = boxes.filter(
    (box) =>
      box.namespace === (namespace ?? box.namespace) && fits(search, box.id, ...box.workloads.map(({ name }) => name)),
  );
  const chosen = new Set(found.map(({ id }) => id));
  const near = calls.filter(({ from, to }) => chosen.has(from) || chosen.has(to));
  const all = unique([...chosen, ...near.flatMap(({ from, to }) => [from, to])]);
  const drawn = new Set(all.slice(0, MOST_DRAWN));
  return {
    boxes: boxes.filter(({ id }) => drawn.has(id)),
    calls: near.filter(({ from, to }) => drawn.has(from) && drawn.has(to)),
    omitted: all.length - drawn.size,
  };
}
