import { amount, duration, percent } from '../base/amounts.js';
import type { ComponentActivity, EdgeActivity, Finding, Overview } from '../diagnosis/index.js';
import { byId, show, svg } from './dom.js';
import { isRoomy, type Layout, LEAST_SCALE, layoutOf, type Point } from './layout.js';

/** The mean width of a character of a name, in pixels. */
const NAME_CHARACTER = 7.9;
const PADDING = 11;
/** How far an arrowhead reaches past the end of its line. */
const ARROW_TIP = 6;

export function showGraph({ activity, findings }: Overview): void {
  const available = byId('graph').clientWidth;
  const layout = layoutOf(activity, available);
  const scale = Math.max(LEAST_SCALE, Math.min(1, available / layout.width));
  const roomy = isRoomy(activity);
  const topRate = Math.max(1, ...activity.edges.map(({ rate }) => rate));
  const arrow = svg(
    'marker',
    {
      id: 'arrow',
      viewBox: '0 0 8 8',
      refX: 3,
      refY: 4,
      markerWidth: 9,
      markerHeight: 9,
      markerUnits: 'userSpaceOnUse',
      orient: 'auto',
    },
    svg('path', { d: 'M0 0L8 4L0 8z' }),
  );
  const size = {
    viewBox: `0 0 ${layout.width} ${layout.height}`,
    width: Math.floor(layout.width * scale),
    height: layout.height * scale,
  };
  show(
    'graph',
    svg(
      'svg',
      size,
      arrow,
      ...activity.edges.map((edge, index) => lineOf(edge, layout.edges[index].points, topRate)),
      ...activity.edges.map((edge, index) => rateOf(edge, layout.edges[index].label, roomy)),
      ...activity.components.map((component, index) => {
        const finding = findings?.find((each) => each.component === component.id);
        return nodeOf(component, finding, layout.nodes[index], layout.box, roomy);
      }),
    ),
  );
}

/** A curve that cuts each corner between the middles of its sides. */
function lineOf({ rate }: EdgeActivity, route: readonly Point[], topRate: number): SVGElement {
  const [from, to] = route.slice(-2);
  const back = ARROW_TIP / Math.hypot(to.x - from.x, to.y - from.y);
  const points = route.with(-1, { x: to.x + (from.x - to.x) * back, y: to.y + (from.y - to.y) * back });
  const text = ({ x, y }: Point) => `${x} ${y}`;
  const bends = points.slice(1, -1).map((corner, index) => {
    const next = points[index + 2];
    const end = index === points.length - 3 ? next : { x: (corner.x + next.x) / 2, y: (corner.y + next.y) / 2 };
    return `Q${text(corner)} ${text(end)}`;
  });
  return svg('path', {
    class: rate > 0 ? 'edge' : 'edge still',
    d: `M${text(points[0])}${bends.join('')}`,
    'stroke-width': (1.2 + 1.8 * Math.sqrt(rate / topRate)).toFixed(1),
    'marker-end': 'url(#arrow)',
  });
}

function rateOf(
  { from, to, stream, grouping, fields, rate }: EdgeActivity,
  { x, y }: Point,
  roomy: boolean,
): SVGElement {
  const how = `${grouping}${fields.length > 0 ? `(${fields.join(', ')})` : ''}`;
  return svg(
    'g',
    { class: 'rate', transform: `translate(${x} ${y})` },
    svg('title', {}, `${from} → ${to}\nstream ${stream}, ${how}`),
    svg('text', { y: roomy ? -9 : 4 }, amount(rate)),
    roomy && svg('text', { y: 18, class: 'quiet' }, shortened(stream === 'default' ? how : `${stream} · ${how}`, 22)),
  );
}

function nodeOf(
  component: ComponentActivity,
  finding: Finding | undefined,
  { x, y }: Point,
  { width, height }: Layout['box'],
  roomy: boolean,
): SVGElement {
  const { id, kind, port, tasks, executeMs, latencyMs } = component;
  const load = Math.min(1, Math.max(...tasks.map((task) => task.load)));
  const inner = width - 2 * PADDING;
  const time = kind === 'bolt' ? executeMs && duration(executeMs) : latencyMs && `p99 ${duration(latencyMs.p99)}`;
  const [nameY, factsY, barY] = roomy ? [26, 62, height - 15] : [19, 34, height - 11];
  const role = `${port ?? kind} ×${tasks.length}`;
  return svg(
    'g',
    {
      class: `node ${kind}${finding ? ` marked ${finding.kind}` : ''}`,
      transform: `translate(${x - width / 2} ${y - height / 2})`,
    },
    svg('title', {}, `${id}\n${role}, the busiest at ${percent(load)} of a thread`),
    svg('rect', { class: 'box', width, height, rx: 9 }),
    svg('text', { class: 'name', x: PADDING, y: nameY }, shortened(id, Math.floor(inner / NAME_CHARACTER))),
    roomy && svg('text', { class: 'quiet', x: PADDING, y: 43 }, role),
    svg('text', { class: 'quiet', x: PADDING, y: factsY }, time || '–'),
    svg(
      'text',
      { class: 'quiet end', x: width - PADDING, y: factsY },
      roomy ? `${percent(load)} busy` : `×${tasks.length}`,
    ),
    svg('rect', { class: 'track', x: PADDING, y: barY, width: inner, height: 4, rx: 2 }),
    svg('rect', { class: 'busy', x: PADDING, y: barY, width: (inner * load).toFixed(1), height: 4, rx: 2 }),
    finding !== undefined && badgeOf(finding.kind, width),
  );
}

function badgeOf(kind: string, boxWidth: number): SVGElement {
  const width = kind.length * 6.2 + 14;
  return svg(
    'g',
    { class: 'badge', transform: `translate(${boxWidth - 8 - width / 2} -1)` },
    svg('rect', { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg('text', { y: 3.5 }, kind),
  );
}

function shortened(text: string, most: number): string {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}
