import { isRecord } from '../base/is-record.js';
import { isThenable } from '../base/promises.js';
import { isPlainFunction } from '../topology/check-task.js';
import type { BoltContext } from '../topology/context.js';
import type { ComponentNode } from '../topology/graph.js';

/** Knows which calls to the user's components have returned a promise that is still pending. */
export class PendingCalls {
  private readonly calls = new Set<{ readonly method: PropertyKey }>();

  get methods(): PropertyKey[] {
    return Array.from(this.calls, ({ method }) => method);
  }

  /** An `open` like the node's, whose tasks are watched. */
  watchOpen({ kind, open }: ComponentNode): ComponentNode['open'] {
    return async (context, out) => {
      if (kind === 'bolt') this.watchBackground(context as BoltContext<unknown>);
      const task = await this.watch('open', open(context, out));
      return isRecord(task) ? this.watchMethods(task) : task;
    };
  }

  private watchBackground(context: BoltContext<unknown>): void {
    const { waitUntil } = context;
    context.waitUntil = (work) => waitUntil(this.watch('waitUntil', work) as PromiseLike<unknown>);
  }

  private watchMethods(task: object): object {
    const get = (_: object, method: PropertyKey) => {
      const member = Reflect.get(task, method);
      return isPlainFunction(member) ? (...args: unknown[]) => this.watch(method, member.apply(task, args)) : member;
    };
    // A proxy of the task itself could not replace the methods of a frozen one. The copy is for errors that show it.
    return new Proxy({ ...task }, { get, getPrototypeOf: () => Object.getPrototypeOf(task) });
  }

  private watch(method: PropertyKey, result: unknown): unknown {
    if (!isThenable(result)) return result;
    const call = { method };
    this.calls.add(call);
    return Promise.resolve(result).finally(() => this.calls.delete(call));
  }
}
