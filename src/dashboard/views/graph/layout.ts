import dagre from '@dagrejs/dagre';

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** All that the layout depends on, so that new rates move nothing. */
export interface Shape {
  readonly boxes: readonly (readonly [id: string, width: number, height: number])[];
  readonly calls: readonly (readonly [from: string, to: string])[];
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** Top left corners. */
  readonly boxes: ReadonlyMap<string, Point>;
  /** In the order of the shape's. */
  readonly calls: readonly { readonly path: string; readonly label: Point }[];
}

const LABEL = { width: 104, height: 22, labelpos: 'c' } as const;

/** A line through the points that leaves and reaches each of them level. */
export function curveThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, at) => {
      const last = points[at - 1];
      return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join('');
}

export function layOut({ boxes, calls }: Shape): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: 'LR', nodesep: 24, edgesep: 16, ranksep: 56, marginx: 24, marginy: 32 });
  // The library keys plain objects by name, and these names are users'.
  const numbers = new Map(boxes.map(([id], at) => [id, `${at}`]));
  const nameOf = (id: string): string => numbers.get(id) ?? '';
  for (const [id, width, height] of boxes) graph.setNode(nameOf(id), { width, height });
  for (const [from, to] of calls) graph.setEdge(nameOf(from), nameOf(to), { ...LABEL });
  dagre.layout(graph);

  const side = (id: string, toward: Point): Point => {
    const { x, y, width } = graph.node(nameOf(id));
    return { x: x + (Math.sign(toward.x - x) * width) / 2, y };
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: new Map(
      boxes.map(([id, wide, high]) => {
        const { x, y } = graph.node(nameOf(id));
        return [id, { x: x - wide / 2, y: y - high / 2 }];
      }),
    ),
    calls: calls.map(([from, to]) => {
      const { points, x, y } = graph.edge(nameOf(from), nameOf(to));
      const between: Point[] = points.slice(1, -1);
      const label = { x, y };
      return {
        label,
        path: curveThrough([side(from, between[0] ?? label), ...between, side(to, between.at(-1) ?? label)]),
      };
    }),
  };
}
