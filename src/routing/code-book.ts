import type { BoltCode, Route } from '../task/route.js';
import { SpoutTask } from '../task/spout-task.js';
import type { Task } from '../task/task.js';
import type { BoltNode, ComponentNode, StreamNode } from '../topology/graph.js';
import { compileOut } from './bolt-code.js';

/**
 * The routes and `out` classes of one executor, which stay the same through every epoch while their code changes.
 *
 * A route inherits its code from a prototype of its own. So callers, the user's included, go on seeing one hidden class,
 * and V8 finds the new `emit` to be a constant that it can inline.
 */
export class CodeBook {
  private readonly routes = new Map<StreamNode, Route>();
  private readonly outs = new Map<BoltNode, BoltCode['Out']>();
  private inForce: ReadonlyMap<StreamNode, Route> = new Map();

  /** A stream that is not in force takes the code at once, so that a task's `open` can have its emits checked. */
  offer(code: Route): void {
    const { stream } = code;
    if (!this.routes.has(stream)) this.routes.set(stream, Object.create({ ...code }));
    else if (!this.inForce.has(stream)) this.use(code);
  }

  /** Any other stream has no open task here, and lets go of the lanes that its code knew. */
  enact(codes: ReadonlyMap<StreamNode, Route>): void {
    this.inForce = codes;
    for (const [stream, { isDirect, snapshot }] of this.routes)
      this.use(codes.get(stream) ?? { stream, isDirect, snapshot, emit: (task) => task.refuseEmit() });
  }

  outOf(bolt: BoltNode): BoltCode['Out'] {
    return this.outs.getOrInsertComputed(bolt, () => compileOut(this.routeOf(bolt.streams[0])));
  }

  equip(task: Task): void {
    const { streams } = task.node;
    task.routes = new Map(streams.map((stream) => [stream.name, this.routeOf(stream)]));
    task.defaultRoute = this.routeOf(streams[0]);
    if (task instanceof SpoutTask) task.deadLetterRoute = this.routes.get(task.node.deadLetters) ?? null;
  }

  private routeOf(stream: StreamNode): Route {
    return this.routes.get(stream) as Route;
  }

  /** V8 stops taking a property for a constant once it is overwritten, but not if it is deleted and added again. */
  private use({ stream, emit, snapshot }: Route): void {
    const holder: Partial<Route> = Object.getPrototypeOf(this.routeOf(stream));
    if (holder.emit === emit) return;
    delete holder.emit;
    delete holder.snapshot;
    Object.assign(holder, { emit, snapshot });
  }
}

/** Dead letters have a route only if they have a subscriber. */
export function routedStreams(node: ComponentNode): readonly StreamNode[] {
  return node.kind === 'spout' && node.deadLetters.edges.length > 0
    ? [...node.streams, node.deadLetters]
    : node.streams;
}
