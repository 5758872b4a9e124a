import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Fault } from '../ack/fault.js';
import { packageRoot } from '../base/package-root.js';
import { type PortableError, packError, unpackError } from '../base/portable-error.js';
import { messageOf } from '../base/preview.js';
import { type Deferred, deferred } from '../base/promises.js';
import type { Death, Member, MemberEvents } from '../control/crew.js';
import type { Commands } from '../executor/commands.js';
import type { LinkEnd } from '../link/ring-link.js';
import type { Report, Run } from '../task/runtime.js';
import { describeGraph } from '../topology/describe.js';
import { listTasks, taskLabel } from '../topology/task-label.js';
import { OutputRelay } from './output-relay.js';
import { type Briefing, type Message, MOST_UNREAD_REPORTS, type Order } from './thread-protocol.js';

/** An executor on a thread of its own, as the host sees it. */
export class ThreadMember implements Member {
  readonly open = this.remote('open');
  readonly setActive = this.remote('setActive');
  readonly settle = this.remote('settle');
  readonly tick = this.remote('tick');
  readonly finish = this.remote('finish');
  readonly relink = this.remote('relink');
  readonly close = this.remote('close');
  private readonly worker: Worker;
  private readonly relay = new OutputRelay();
  private readonly unread = new Int32Array(new SharedArrayBuffer(4));
  private readonly answers = new Map<number, Deferred<unknown>>();
  private readonly exited = deferred();
  private lastId = 0;
  private death: Death | null = null;
  private isDismissed = false;

  constructor(
    private readonly run: Run,
    private readonly executor: number,
    ends: ReadonlyMap<number, LinkEnd>,
    private readonly events: MemberEvents,
  ) {
    const { graph, board, ...shared } = run;
    const briefing: Briefing = {
      ...shared,
      module: graph.module,
      description: describeGraph(graph),
      executor,
      ends,
      board: board.memory,
      output: this.relay.shared,
      unread: this.unread,
    };
    this.worker = new Worker(join(packageRoot(), 'dist', 'thread.js'), {
      name: `waterspout ${executor}`,
      workerData: briefing,
      argv: process.argv.slice(2),
      // Node misses that a socket has closed a descriptor from `fs.open`, and would close its next owner's at exit.
      trackUnmanagedFds: false,
    });
    this.worker.on('message', (message: Message) => this.receive(message));
    this.worker.on('error', (cause) => this.noteDeath(this.runningTask(), 'lost its thread', cause));
    this.worker.on('exit', (code) => this.onExit(code));
  }

  failLost(dead: number, fault: Fault): Promise<void> {
    // What users throw may not be fit to cross threads.
    return this.remote('failLost')(dead, { ...fault, cause: unpackError(packError(fault.cause)) });
  }

  async dismiss(force: boolean): Promise<void> {
    this.isDismissed = true;
    if (force) void this.worker.terminate();
    else this.worker.postMessage({ type: 'exit' } satisfies Order);
    await this.exited.promise;
    await this.relay.drained();
  }

  private remote<Method extends keyof Commands>(method: Method): Commands[Method] {
    const call = (...args: unknown[]) => {
      const answer = deferred<unknown>();
      this.answers.set(++this.lastId, answer);
      this.worker.postMessage({ type: 'call', id: this.lastId, method, args } satisfies Order);
      return answer.promise;
    };
    return call as Commands[Method];
  }

  private receive(message: Message): void {
    if (message.type === 'output') this.relay.write(message);
    else if (message.type === 'report') this.receiveReport(message.report);
    else if (message.type === 'stray')
      this.noteDeath(message.task, `had an ${message.what}`, unpackError(message.error));
    else {
      const answer = this.answers.get(message.id);
      this.answers.delete(message.id);
      if (message.error) answer?.reject(unpackError(message.error));
      else answer?.resolve(message.value);
    }
  }

  private receiveReport(report: Report): void {
    if (Atomics.sub(this.unread, 0, 1) >= MOST_UNREAD_REPORTS) Atomics.notify(this.unread, 0);
    this.events.report('cause' in report ? { ...report, cause: unpackError(report.cause as PortableError) } : report);
  }

  private runningTask(): number {
    return this.run.board.ofExecutor(this.executor, 'running');
  }

  private noteDeath(running: number, what: string, cause?: unknown): void {
    const { graph, plan } = this.run;
    const tasks = plan.tasks.filter((task) => task.executor === this.executor);
    const suspects = running === 0 ? tasks : [plan.tasks[running - 1]];
    const who = suspects.length === 1 ? taskLabel(graph, suspects[0]) : `One of ${listTasks(graph, suspects)}`;
    const message = `${who} ${what}${cause === undefined ? '' : `: ${messageOf(cause)}`}`;
    this.death ??= { message, cause, task: suspects.length === 1 ? suspects[0].id : undefined };
  }

  /** Node has delivered all that the thread posted by now. */
  private onExit(code: number): void {
    this.exited.resolve();
    if (this.isDismissed) return;
    this.noteDeath(this.runningTask(), `ended its thread with exit code ${code}`);
    this.events.died(this.death as Death);
  }
}
