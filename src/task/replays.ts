import { type Fault, failureOf } from '../ack/fault.js';
import { Queue } from '../base/queue.js';
import { heirOf, type Position, positionOf } from '../topology/plan.js';
import type { Route } from './route.js';
import type { SpoutTask } from './spout-task.js';

/** The ticket of a tuple that the engine may have to emit again. */
export class Attempt {
  number = 1;
  bytes = 0;
  /** Set once it has been given up, and is on its way as a dead letter. */
  letter: object | null = null;
  dueAt = 0;
  /** Its spout gave it to `reject`, so there is nothing to try again. */
  isRejected = false;
  /** The target of an `emitDirect`. */
  to: Position | null = null;

  constructor(
    readonly id: unknown,
    readonly route: Route,
    readonly tuple: unknown,
  ) {}
}

/** The backoff doubles with each attempt, this many times. */
const DOUBLINGS = 5;

/** `retry` and dead letters: keeps a spout task's failed tuples until they are due, and emits them again. */
export class Replays {
  /** One for each length of backoff, so that each is in order of time. The last is for dead letters. */
  private readonly queues = Array.from({ length: DOUBLINGS + 2 }, () => new Queue<Attempt>());
  private waiting = 0;

  constructor(private readonly task: SpoutTask) {}

  get isEmpty(): boolean {
    return this.waiting === 0;
  }

  get dueAt(): number {
    return this.isEmpty ? Infinity : this.earliest().peek().dueAt;
  }

  emitFirst(route: Route, tuple: unknown, to: unknown, id: unknown): readonly number[] {
    const kept = typeof tuple === 'object' && tuple !== null ? route.snapshot(tuple) : tuple;
    const attempt = new Attempt(id, route, kept);
    const taskIds = this.task.trees.emit(route, kept, to, attempt, false, this.task.callOf(id));
    attempt.bytes = this.task.lastSize;
    attempt.to = positionOf(this.task.run.plan, to);
    return taskIds;
  }

  /** False if neither a replay nor a dead letter is left for it. */
  take(attempt: Attempt, fault: Fault, now: number): boolean {
    const { node, defaultRoute } = this.task;
    if (attempt.letter !== null) return false;
    const isSpent = node.retry === null || attempt.isRejected || attempt.number >= node.retry.attempts;
    if (isSpent && (node.deadLetters.edges.length === 0 || attempt.route !== defaultRoute)) return false;
    if (isSpent) attempt.letter = { tuple: attempt.tuple, failure: failureOf(fault, attempt.number) };
    this.adopt(attempt, now);
    return true;
  }

  /** Keeps it for the length of its backoff, from `now`. */
  adopt(attempt: Attempt, now: number): void {
    const { node, trees } = this.task;
    const doublings = Math.min(attempt.number - 1, DOUBLINGS);
    attempt.dueAt = attempt.letter === null ? now + (node.retry?.backoffMs ?? 0) * 2 ** doublings : now;
    this.queues[attempt.letter === null ? doublings : DOUBLINGS + 1].push(attempt);
    this.waiting++;
    trees.limit.add(attempt.bytes);
  }

  list(): Attempt[] {
    return this.queues.flatMap((queue) => [...queue]);
  }

  /** Emits the one that is due first. */
  emitNext(): void {
    const { trees, deadLetterRoute, run } = this.task;
    const attempt = this.shift();
    const to = attempt.to === null ? undefined : heirOf(run.plan, attempt.to).id;
    if (attempt.letter === null) attempt.number++;
    try {
      if (attempt.letter === null)
        trees.emit(attempt.route, attempt.tuple, to, attempt, true, this.task.callOf(attempt.id));
      else trees.emit(deadLetterRoute as Route, attempt.letter, undefined, attempt, false, null);
    } catch (cause) {
      trees.faults.push({ ticket: attempt, fault: this.task.faultIn('a replay', cause) });
    }
  }

  shift(): Attempt {
    const attempt = this.earliest().shift();
    this.waiting--;
    this.task.trees.limit.remove(attempt.bytes);
    return attempt;
  }

  private earliest(): Queue<Attempt> {
    const waiting = this.queues.filter((queue) => queue.length > 0);
    return waiting.reduce((first, queue) => (queue.peek().dueAt < first.peek().dueAt ? queue : first));
  }
}
