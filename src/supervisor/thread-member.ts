import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { systemClock } from '../base/clock.js';
import { packageRoot } from '../base/package-root.js';
import { unpackError } from '../base/portable-error.js';
import { messageOf } from '../base/preview.js';
import { YOUNG_GENERATION_MB } from '../codec/scavenge.js';
import type { Death, Launch, MemberEvents } from '../control/crew.js';
import type { Epochs } from '../control/epochs.js';
import type { LinkEnd } from '../link/ring-link.js';
import { tasksOn } from '../topology/plan.js';
import { listTasks, taskLabel } from '../topology/task-label.js';
import { type Chartered, loadTimeoutMsOf } from './charter.js';
import { entryForThread } from './node-flags.js';
import { OutputRelay, type OutputWriter } from './output-relay.js';
import { type MemberCall, proxyMember, Questions, unpackReport } from './questions.js';
import { type Briefing, type Message, MOST_UNREAD_REPORTS, type Order } from './thread-protocol.js';

/** Starts each executor on a thread of this process. Their output goes to `writeOutput`, or to the process's own. */
export function launchThreads(epochs: Epochs<Chartered>, writeOutput?: OutputWriter): Launch {
  return (executor, ends, events) =>
    proxyMember(new Thread(epochs, executor, ends, events, new OutputRelay(writeOutput)).call);
}

/** An executor's thread, as the thread that started it sees it. */
class Thread {
  private readonly worker: Worker;
  private readonly unread = new Int32Array(new SharedArrayBuffer(4));
  private readonly questions = new Questions();
  private readonly exited = Promise.withResolvers<void>();
  private death: Death | null = null;
  private isDismissed = false;
  private isLoading = true;
  private readonly cancelDeadline: () => void;

  constructor(
    private readonly epochs: Epochs<Chartered>,
    private readonly executor: number,
    ends: ReadonlyMap<number, LinkEnd>,
    private readonly events: MemberEvents,
    private readonly relay: OutputRelay,
  ) {
    const { charter, board } = epochs.of(executor);
    const { heapBytes } = charter.settings.limits;
    const briefing: Briefing = {
      ...charter,
      executor,
      ends,
      board: board.memory,
      output: relay.shared,
      unread: this.unread,
    };
    this.worker = new Worker(entryForThread(join(packageRoot(), 'dist', 'thread.js')), {
      name: `waterspout ${executor}`,
      workerData: briefing,
      argv: process.argv.slice(2),
      resourceLimits: {
        maxYoungGenerationSizeMb: YOUNG_GENERATION_MB,
        ...(heapBytes !== null && { maxOldGenerationSizeMb: heapBytes / 2 ** 20 }),
      },
    });
    this.worker.on('message', (message: Message) => this.receive(message));
    this.worker.on('error', (cause) => this.noteDeath(this.runningTask(), 'lost its thread', cause));
    this.worker.on('exit', (code) => this.onExit(code));
    const timeoutMs = loadTimeoutMsOf(charter);
    // A turn later, since it may be this thread that was held up, with the other's word of it still unread.
    this.cancelDeadline = systemClock.after(timeoutMs, () => systemClock.soon(() => this.giveUp(timeoutMs)));
  }

  readonly call: MemberCall = (method, args) =>
    method === 'dismiss'
      ? this.dismiss(args[0] === true)
      : this.questions.ask((id) => this.worker.postMessage({ type: 'call', id, method, args } satisfies Order));

  private async dismiss(force: boolean): Promise<void> {
    this.isDismissed = true;
    this.endLoading();
    if (force) void this.worker.terminate();
    else this.worker.postMessage({ type: 'exit' } satisfies Order);
    await this.exited.promise;
    await this.relay.drained();
  }

  private receive(message: Message): void {
    if (message.type === 'output') this.relay.write(message);
    else if (message.type === 'answer') this.questions.hear(message);
    else if (message.type === 'loaded') this.endLoading();
    else if (message.type === 'stray')
      this.noteDeath(message.task, `had an ${message.what}`, unpackError(message.error));
    else {
      if (Atomics.sub(this.unread, 0, 1) >= MOST_UNREAD_REPORTS) Atomics.notify(this.unread, 0);
      this.events.report(unpackReport(message.report));
    }
  }

  private endLoading(): void {
    this.isLoading = false;
    this.cancelDeadline();
  }

  /** The death does not wait for the exit, which a thread that is blocked in native code never reaches. */
  private giveUp(timeoutMs: number): void {
    if (!this.isLoading) return;
    void this.dismiss(true);
    const { module } = this.epochs.of(this.executor).charter;
    this.events.died({
      message:
        `A thread had not loaded ${module} after ${timeoutMs} ms. ` +
        'Move slow work from its top level into open, or raise the option loadTimeoutMs',
    });
  }

  private runningTask(): number {
    return this.epochs.of(this.executor).board.ofExecutor(this.executor, 'running');
  }

  private noteDeath(running: number, what: string, cause?: unknown): void {
    const { description, plan } = this.epochs.of(this.executor).charter;
    const culprit = plan.tasks[running - 1];
    const suspects = culprit === undefined ? tasksOn(plan, this.executor) : [culprit];
    const who =
      suspects.length === 1 ? taskLabel(description, suspects[0]) : `One of ${listTasks(description, suspects)}`;
    const message = `${who} ${what}${cause === undefined ? '' : `: ${messageOf(cause)}`}`;
    this.death ??= { message, cause, task: suspects.length === 1 ? suspects[0].id : undefined };
  }

  /** Node has delivered all that the thread posted by now. */
  private onExit(code: number): void {
    this.endLoading();
    this.exited.resolve();
    if (this.isDismissed) return;
    this.noteDeath(this.runningTask(), `ended its thread with exit code ${code}`);
    this.events.died(this.death as Death);
  }
}
