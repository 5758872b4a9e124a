import { Graph, layout } from '@dagrejs/dagre';
import type { Activity } from '../diagnosis/index.js';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** The size of every component's box. */
  readonly box: { readonly width: number; readonly height: number };
  /** The middle of each, in the order of the components. */
  readonly nodes: readonly Point[];
  readonly edges: readonly { readonly points: readonly Point[]; readonly label: Point }[];
}

/** Up to this many components, there is room to say more of each. */
const FEW = 8;
const ROOMY = { box: { width: 200, height: 84 }, label: { width: 96, height: 36 }, ranksep: 48, nodesep: 32 };
const TIGHT = { box: { width: 128, height: 52 }, label: { width: 40, height: 16 }, ranksep: 20, nodesep: 16 };
/** A graph that leaves room is drawn up to this much wider. */
const MOST_WIDENING = 1.2;
/** Smaller than this, names cannot be read. */
export const LEAST_SCALE = 0.75;

let latest: { readonly key: string; readonly layout: Layout } | undefined;

export const isRoomy = ({ components }: Activity) => components.length <= FEW;

/** From left to right, unless only from top to bottom fits. It is worked out anew only when something has changed. */
export function layoutOf(activity: Activity, availableWidth: number): Layout {
  const key = JSON.stringify([
    activity.components.map(({ id }) => id),
    activity.edges.map(({ from, to }) => [from, to]),
    availableWidth,
  ]);
  if (latest?.key !== key) {
    const natural = arrange(activity, 'LR', 1);
    const across = arrange(
      activity,
      'LR',
      Math.max(1, Math.min(MOST_WIDENING, (availableWidth * 0.97) / natural.width)),
    );
    const down = across.width * LEAST_SCALE > availableWidth ? arrange(activity, 'TB', 1) : across;
    latest = { key, layout: down.width < across.width ? down : across };
  }
  return latest.layout;
}

function arrange(activity: Activity, rankdir: 'LR' | 'TB', widening: number): Layout {
  const { label, nodesep, ...sizes } = isRoomy(activity) ? ROOMY : TIGHT;
  const box = { ...sizes.box, width: Math.floor(sizes.box.width * Math.sqrt(widening)) };
  // What the boxes do not take of the extra width goes between them.
  const ranksep = Math.floor((sizes.box.width + sizes.ranksep + label.width) * widening) - box.width - label.width;
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir, ranksep, nodesep, edgesep: 8, marginx: 8, marginy: 16 });
  // Numbers, since the library keeps its nodes in plain objects and a name may be `__proto__`.
  const names = new Map(activity.components.map(({ id }, index) => [id, `n${index}`]));
  const ends = activity.edges.map(({ from, to }, index) => ({
    v: names.get(from) as string,
    w: names.get(to) as string,
    name: `e${index}`,
  }));
  for (const name of names.values()) graph.setNode(name, { ...box });
  for (const edge of ends) graph.setEdge(edge, { ...label, labelpos: 'c' });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    box,
    nodes: [...names.values()].map((name) => graph.node(name)),
    edges: ends.map((edge) => ({ points: graph.edge(edge).points, label: graph.edge(edge) })),
  };
}
