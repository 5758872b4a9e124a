import { preview } from '../../base/preview.js';
import type { Context, Fields, Named, Out } from '../../index.js';
import type { Message } from '../wire/serializer.js';
import type { Child } from './child.js';
import { Layout } from './fields.js';

// biome-ignore lint/suspicious/noExplicitAny: a spout's message id, or a bolt's anchors.
type AnyOut = Out<Fields, Named, [tracking: any]>;

/** Turns a child's `emit` messages into emits. */
export class Outlets {
  private readonly layouts: ReadonlyMap<unknown, Layout>;

  constructor(context: Context) {
    const own = context.describe().components.find(({ id }) => id === context.component);
    this.layouts = new Map(own?.streams.map(({ name, fields }) => [name, new Layout(fields)]));
  }

  emit(message: Message, out: AnyOut, tracking: unknown, child: Child): void {
    const stream = message.stream ?? 'default';
    const layout = this.layouts.get(stream);
    if (!layout) throw new Error(`it emitted on ${preview(stream)}, which is not among its streams`);
    const tuple = layout.tupleOf(message.tuple) as never;
    const emitter = stream === 'default' ? out : out.to(stream as string);
    if (message.task) emitter.emitDirect(message.task as number, tuple, tracking);
    else {
      const tasks = emitter.emit(tuple, tracking);
      if (message.need_task_ids !== false) child.send(tasks);
    }
  }
}
