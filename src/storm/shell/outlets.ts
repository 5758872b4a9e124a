import { preview } from '../../base/preview.js';
import type { Context, Fields, Named, Out } from '../../index.js';
import { componentOf } from '../description.js';
import type { Message } from '../wire/serializer.js';
import { Layout } from './fields.js';

// biome-ignore lint/suspicious/noExplicitAny: a spout's message id, or a bolt's anchors.
type AnyOut = Out<Fields, Named, [tracking: any]>;

/** Turns a child's `emit` messages into emits. */
export class Outlets {
  private readonly layouts: ReadonlyMap<unknown, Layout>;

  constructor(context: Context) {
    const { streams } = componentOf(context.describe(), context.component);
    this.layouts = new Map(streams.map(({ name, fields }) => [name, new Layout(fields)]));
  }

  /** Gives the tasks that got the tuple. */
  emit(message: Message, out: AnyOut, tracking: unknown): readonly number[] {
    const stream = message.stream ?? 'default';
    const layout = this.layouts.get(stream);
    if (!layout) throw new Error(`it emitted on ${preview(stream)}, which is not among its streams`);
    const tuple = layout.tupleOf(message.tuple) as never;
    const emitter = stream === 'default' ? out : out.to(stream as string);
    if (!message.task) return emitter.emit(tuple, tracking);
    emitter.emitDirect(message.task as number, tuple, tracking);
    return [message.task as number];
  }
}
