import { WaterspoutError } from '../base/errors.js';
import { suggest } from '../base/nearest.js';
import { preview } from '../base/preview.js';
import type { Graph, StreamNode } from '../topology/graph.js';
import { outletsOf } from '../topology/reach.js';
import { invalid, nameOf, nameOfStream } from '../topology/refusal.js';

const MOST_TUPLES = 1_000_000;

/** Keeps every tuple of every stream, in the order of their emits. */
export class Recorder {
  private readonly tuples: Map<StreamNode, unknown[]>;
  private count = 0;

  constructor(
    private readonly graph: Graph,
    private readonly onOverflow: (error: WaterspoutError) => void,
  ) {
    this.tuples = new Map(graph.components.flatMap(outletsOf).map((stream) => [stream, []]));
  }

  readonly record = (stream: StreamNode, tuple: unknown): void => {
    if (++this.count <= MOST_TUPLES) this.tuples.get(stream)?.push(tuple);
    if (this.count !== MOST_TUPLES + 1) return;
    const message =
      `A test keeps at most ${MOST_TUPLES} tuples, and ${nameOfStream(stream)} carried one more. ` +
      'Work takes no virtual time, so an endless spout needs a clock.sleep between its tuples';
    this.onOverflow(new WaterspoutError('OVERFLOW', message));
  };

  /** A copy, so that what a test has read stays as it was. */
  read<T>(id: string, name: string): T[] {
    const { components } = this.graph;
    const component = components.find((node) => node.id === id);
    if (!component) {
      const ids = components.map((node) => node.id);
      throw invalid(`There is no component ${preview(id)}. ${suggest(String(id), ids)}`);
    }
    const streams = outletsOf(component);
    const stream = streams.find((outlet) => outlet.name === name);
    if (stream) return [...(this.tuples.get(stream) as T[])];
    const names = streams.map((outlet) => outlet.name);
    throw invalid(`${nameOf(component)} has no stream ${preview(name)}. ${suggest(String(name), names)}`);
  }
}
