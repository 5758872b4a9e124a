import { preview } from '../../base/preview.js';
import type { Context, Fields, InputDescription, Named, Out } from '../../index.js';
import type { Message } from '../wire/serializer.js';
import type { Child } from './child.js';
import { Layout } from './fields.js';

// biome-ignore lint/suspicious/noExplicitAny: a spout's message id, or a bolt's anchors.
type AnyOut = Out<Fields, Named, [tracking: any]>;

/** Turns a child's `emit` messages into emits. */
export class Outlets {
  private readonly layouts: ReadonlyMap<unknown, Layout>;
  /** The streams on which the tasks can differ from one tuple to the next. */
  private readonly varying: ReadonlySet<unknown>;
  /** For each other stream, where its first tuple went. */
  private readonly constantTasks = new Map<unknown, readonly number[]>();

  constructor(context: Context) {
    const { components } = context.describe();
    const own = components.find(({ id }) => id === context.component);
    const varies = ({ component, grouping }: InputDescription, to: string) =>
      component === context.component && hasChoice(grouping, context.tasksOf(to).length);
    const choosers = components.flatMap(({ id, inputs }) => inputs.filter((input) => varies(input, id)));
    this.varying = new Set(choosers.map(({ stream }) => stream));
    this.layouts = new Map(own?.streams.map(({ name, fields }) => [name, new Layout(fields)]));
  }

  /** The answer to an emit, if it is known before the emit is made. */
  tasksOf(message: Message): readonly number[] | undefined {
    return this.constantTasks.get(message.stream ?? 'default');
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
      if (!wantsTasks(message)) return;
      child.send(tasks);
      if (!this.varying.has(stream)) this.constantTasks.set(stream, tasks);
    }
  }
}

export function wantsTasks(emit: Message): boolean {
  return !emit.task && emit.need_task_ids !== false;
}

function hasChoice(grouping: InputDescription['grouping'], tasks: number): boolean {
  return grouping === 'custom' || (tasks > 1 && grouping !== 'all' && grouping !== 'global');
}
