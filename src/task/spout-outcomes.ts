import { type Fault, failureOf } from '../ack/fault.js';
import { preview } from '../base/preview.js';
import type { ComponentNode } from '../topology/graph.js';
import type { Attempt } from './replays.js';
import type { SpoutTask } from './spout-task.js';

/** Takes each outcome of a spout task's trees to where it belongs: the spout, a replay, a dead letter, or the host. */
export class SpoutOutcomes {
  constructor(private readonly task: SpoutTask) {}

  /** Returns how many there were, up to `limit`. */
  deliver(limit: number): number {
    const { task } = this;
    const { acks, faults } = task.trees;
    let done = 0;
    for (; done < limit && acks.length > 0; done++) {
      const ticket = acks.shift();
      try {
        task.watch('ack', task.spout.ack?.(task.replays === null ? ticket : (ticket as Attempt).id));
      } catch (error) {
        task.end('ack', error);
      }
    }
    for (; done < limit && faults.length > 0; done++) {
      const { ticket, fault } = faults.shift();
      this.fail(ticket, fault);
    }
    return done;
  }

  /** Fails the trees that could have reached any of these components. */
  failLost(components: readonly number[], fault: Fault): void {
    const { node, trees, replays } = this.task;
    const isLost = ({ index }: ComponentNode) => components.includes(index);
    if (![...node.downstream].some(isLost)) return;
    const sparesLetters =
      replays !== null && !node.deadLetters.edges.some(({ to }) => [to, ...to.downstream].some(isLost));
    trees.failAll(fault, (ticket) => sparesLetters && (ticket as Attempt).letter !== null);
  }

  /** It is closing with tuples pending. Every tuple still gets its one outcome. */
  abandon(): void {
    const { trees, replays, runtime, probation } = this.task;
    const isCalledOff = probation.isOn && !runtime.isHalted;
    const fault: Fault = {
      kind: 'lost',
      component: null,
      message: isCalledOff
        ? 'the rebalance that opened its task was called off'
        : 'the run ended before it was complete',
      place: null,
    };
    trees.failAll(fault);
    while (replays?.isEmpty === false) trees.faults.push({ ticket: replays.shift(), fault });
    this.deliver(Infinity);
  }

  private fail(ticket: unknown, fault: Fault): void {
    const { task } = this;
    const { runtime, spout, replays } = task;
    const attempt = replays === null ? null : (ticket as Attempt);
    const isClosing = task.aborter.signal.aborted;
    const id = attempt ? attempt.id : ticket;
    const number = attempt?.number ?? 1;
    const isWanted = task.port?.attemptFailed(id, fault, failureOf(fault, number)) ?? true;
    if (attempt && isWanted && !isClosing && !runtime.hasFinished && replays?.take(attempt, fault, runtime.now)) return;

    const why = this.whyUnhandled(attempt);
    if (why !== null && !isClosing) {
      const tuple = `${attempt ? `the tuple ${preview(attempt.tuple)}` : 'the tuple'} with id ${preview(id)} from ${task.label}`;
      const what =
        fault.place === null
          ? `${tuple} failed: ${fault.message}.`
          : `${fault.place}: ${fault.message}\nThat failed ${tuple}.`;
      task.reportUnhandled(fault, number, `${what} ${why}`);
    }
    try {
      task.watch('fail', spout.fail?.(id, failureOf(fault, number), task.outForFail));
    } catch (error) {
      task.end('fail', error);
    }
  }

  private whyUnhandled(attempt: Attempt | null): string | null {
    const { runtime, spout } = this.task;
    if (runtime.hasFinished) return 'A bolt has run its finish, so it is too late to replay it.';
    if (attempt?.letter) return 'It was a dead letter already.';
    if (spout.fail) return null;
    const attempts = attempt && attempt.number > 1 ? `That was attempt ${attempt.number}. ` : '';
    // Only the default stream has dead letters.
    const isNamed = attempt !== null && attempt.route !== this.task.defaultRoute;
    const orLetters = isNamed ? '' : ' or a subscriber to its deadLetters';
    return `${attempts}To go on after a failure, give the spout a fail method${orLetters}, or start with onFailure.`;
  }
}
