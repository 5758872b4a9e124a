import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { nameOfStream } from '../topology/refusal.js';
import type { Route } from './route.js';
import type { Task } from './task.js';

/** What every `out` can do. `tracking` is an emit's last argument: a spout's message id, or a bolt's anchors. */
export abstract class Out {
  abstract readonly task: Task;

  abstract send(route: Route, tuple: unknown, tracking: unknown, to: unknown): readonly number[];

  get full(): boolean {
    return this.task.full;
  }

  ready(): Promise<void> {
    return this.task.ready();
  }

  emit(tuple: unknown, tracking?: unknown): readonly number[] {
    return this.send(this.task.defaultRoute, tuple, tracking, undefined);
  }

  emitDirect(to: number, tuple: unknown, tracking?: unknown): void {
    new StreamEmitter(this, this.task.defaultRoute).emitDirect(to, tuple, tracking);
  }

  to(stream: string): StreamEmitter {
    const { routes, label } = this.task;
    const route = routes.get(stream);
    if (route) return new StreamEmitter(this, route);
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${label} has no stream ${preview(stream)}. Declare it under \`streams\`; it has ${preview([...routes.keys()])}`,
    );
  }
}

class StreamEmitter {
  constructor(
    private readonly out: Out,
    private readonly route: Route,
  ) {}

  emit(tuple: unknown, tracking?: unknown): readonly number[] {
    return this.out.send(this.route, tuple, tracking, undefined);
  }

  emitDirect(to: number, tuple: unknown, tracking?: unknown): void {
    if (!this.route.isDirect) {
      throw new WaterspoutError(
        'INVALID_TUPLE',
        `${nameOfStream(this.route.stream)} has no subscriber with directGrouping, so emitDirect cannot reach task ${preview(to)}. Use emit`,
      );
    }
    this.out.send(this.route, tuple, tracking, to ?? null);
  }
}
