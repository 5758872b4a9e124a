import type { Anchor, BoltOut, Fields, Held, Named, TickOut } from '../../index.js';
import type { Stay } from './stay.js';
import { nameOnStorm, refusedOnStorm, type Tuple, UNKNOWN_TASKS } from './streams.js';

/** The inputs that Storm is waiting to hear of, by its ids. */
export type OpenInputs = Map<string, Anchor['source']>;

type Anchors = readonly GuestOut[] | null | undefined;
type Inner = TickOut<Fields, Named> & Partial<BoltOut<Fields, Named> & Held<Fields, Named>>;

/** A bolt's `out` on Storm. The engine's own checks each call, and the tuple then goes to Storm. */
export class GuestOut {
  readonly source: Anchor['source'] | undefined;
  readonly full = false;

  /** `id` is that of the input. A tick has none. */
  constructor(
    private readonly stay: Stay,
    private readonly open: OpenInputs,
    private readonly inner: Inner,
    private readonly id?: string,
  ) {
    this.source = id === undefined ? undefined : (open.get(id) ?? inner.source);
  }

  get expired(): boolean {
    return this.inner.expired === true;
  }

  async ready(): Promise<void> {}

  emit(tuple: Tuple, anchors?: Anchors): readonly number[] {
    return this.send('default', undefined, tuple, anchors);
  }

  emitDirect(task: number, tuple: Tuple, anchors?: Anchors): void {
    this.send('default', task ?? Number.NaN, tuple, anchors);
  }

  to(stream: string): Pick<GuestOut, 'emit' | 'emitDirect'> {
    this.inner.to(stream);
    return {
      emit: (tuple, anchors) => this.send(stream, undefined, tuple, anchors),
      emitDirect: (task, tuple, anchors) => void this.send(stream, task ?? Number.NaN, tuple, anchors),
    };
  }

  hold(): this {
    this.inner.hold?.();
    return this;
  }

  ack(): void {
    this.inner.ack?.();
  }

  fail(reason?: unknown): void {
    this.inner.fail?.(reason);
  }

  touch(): never {
    throw refusedOnStorm(`"${this.stay.id}" called touch`);
  }

  private send(stream: string, task: number | undefined, tuple: Tuple, anchors: Anchors): readonly number[] {
    const outlet = this.stay.outlet(stream);
    const innerAnchors = Array.isArray(anchors) ? anchors.map((anchor) => anchor?.inner ?? anchor) : anchors;
    outlet.checkTarget(task);
    this.inner.to(stream).emit(tuple as never, innerAnchors as never);
    // Storm ends the worker for an anchor that has been failed, as one that expired has.
    const inputs = anchors === null ? [] : [this, ...(anchors ?? [])];
    const ids = inputs.map(({ id }) => id).filter((id) => this.open.has(id as string));
    this.stay.link.send({
      command: 'emit',
      stream: nameOnStorm(stream),
      task,
      tuple: outlet.valuesOf(tuple),
      anchors: ids,
      need_task_ids: false,
    });
    return UNKNOWN_TASKS;
  }
}
