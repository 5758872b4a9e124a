import { systemClock } from '../../base/clock.js';
import { WaterspoutError } from '../../base/errors.js';
import type { Change } from '../../base/options.js';
import type { Logger } from '../../base/settings.js';
import { Collector, type Metrics } from '../../metrics/collector.js';
import type { Reading } from '../../metrics/reading.js';
import type { Report, Run } from '../../task/runtime.js';
import { describeGraph } from '../../topology/describe.js';
import { staffOf, tasksOn } from '../../topology/plan.js';
import { listTasks } from '../../topology/task-label.js';
import type { Charter } from '../charter.js';
import { Foreman, type Posting } from './foreman.js';
import { CONTROL_LINK, newIdentity, type ToCoordinator } from './protocol.js';
import { Sockets } from './sockets.js';

/** Worker 0 keeps a stop's deadline. Its word of that gets this long to arrive. */
const WORD_OF_END_MS = 500;
const REJOIN_PAUSE_MS = 100;

/** A peer other than worker 0: it joins the run that worker 0 leads, again after each loss that it can survive. */
export class Follower {
  private isStopping = false;
  private readonly sockets: Sockets;
  private readonly started = Promise.withResolvers<void>();
  private readonly aborter = new AbortController();
  private foreman: Foreman | null = null;
  /** The last one whose run has started. */
  private startedForeman: Foreman | null = null;
  private collector: Collector;
  private readonly cancelDeadlines: (() => void)[] = [];
  readonly done: Promise<void>;

  constructor(
    private readonly run: Run,
    private readonly logger: Logger,
  ) {
    const { transport, peers, index } = run.settings;
    const identity = newIdentity(describeGraph(run.graph), index, peers?.length);
    this.sockets = new Sockets({ identity, transport, peers, logger });
    this.collector = new Collector(run.graph, run.board);
    this.done = this.follow().finally(() => {
      this.isStopping = true;
      for (const cancel of this.cancelDeadlines) cancel();
      return this.sockets.close();
    });
  }

  /** Its executors' threads. */
  get threads(): number {
    const plan = this.foreman?.post?.epochs.current.charter.plan;
    return plan ? staffOf(plan, this.run.settings.index).length : 0;
  }

  get isReady(): boolean {
    return this.foreman !== null && this.foreman === this.startedForeman && !this.isStopping;
  }

  /** Resolves when every task of the run is open. */
  start(): Promise<void> {
    return Promise.race([this.started.promise, this.done]);
  }

  /** Stops the whole run. A peer that is not in one just leaves. */
  stop(timeoutMs: number): void {
    if (this.foreman === null) this.aborter.abort();
    // Worker 0 is still waiting for others, and has no run to stop.
    else if (this.foreman.post === null) this.foreman.part({ isOver: true, error: undefined });
    else if (!this.aborter.signal.aborted) {
      this.foreman.send({ type: 'stop', timeoutMs });
      const error = new WaterspoutError(
        'TIMEOUT',
        `The run did not stop within ${timeoutMs} ms, and worker 0 does not answer.`,
      );
      this.cancelDeadlines.push(
        systemClock.after(timeoutMs + WORD_OF_END_MS, () => this.foreman?.part({ isOver: true, error })),
      );
    }
    this.isStopping = true;
  }

  async setActive(isActive: boolean): Promise<void> {
    await this.ask((id) => ({ type: 'setActive', id, isActive }));
  }

  async rebalance(change: Change, timeoutMs: number): Promise<void> {
    await this.ask((id) => ({ type: 'rebalance', id, change, timeoutMs }));
  }

  /** Of this peer's own tasks. Worker 0 has those of the whole run. */
  async metrics(): Promise<Metrics> {
    return this.collector.read();
  }

  /** Of the whole run, from worker 0. */
  async observe(stacksOf: readonly number[]): Promise<Reading> {
    const reading = (await this.ask((id) => ({ type: 'observe', id, stacksOf }))) as Reading;
    return { ...reading, peer: this.run.settings.index };
  }

  private ask(question: (id: number) => ToCoordinator): Promise<unknown> {
    const { foreman } = this;
    const refuse = () => Promise.reject(new WaterspoutError('STOPPED', 'This peer is not in a run just now'));
    return foreman === null || foreman !== this.startedForeman ? refuse() : foreman.ask(question, refuse);
  }

  private async follow(): Promise<void> {
    const { signal } = this.aborter;
    await this.sockets.listen();
    for (;;) {
      const connection = await this.sockets.dial(0, 0, 0, CONTROL_LINK, signal).catch((error) => {
        if (!signal.aborted) throw error;
      });
      if (!connection) return;
      const foreman = new Foreman(connection, this.sockets, this.posting());
      this.foreman = foreman;
      this.logger.info({ worker: 0 }, 'Joined worker 0.');
      void foreman.started.promise.then(() => {
        this.startedForeman = foreman;
        this.started.resolve();
      });
      const parting = await foreman.parted.promise;
      this.foreman = null;
      if (parting.isOver) {
        if (parting.error !== undefined) throw parting.error;
        return;
      }
      this.checkCanRejoin(foreman, `Worker 0 was lost: ${parting.reason}`);
      // Worker 0 may be closing the connection on purpose, and must not be dialled in a tight loop.
      await new Promise<void>((resolve) => systemClock.after(REJOIN_PAUSE_MS, resolve));
    }
  }

  private checkCanRejoin({ post }: Foreman, message: string): void {
    const { graph, settings } = this.run;
    const plan = post?.epochs.current.charter.plan;
    const own = plan ? staffOf(plan, settings.index).flatMap((executor) => tasksOn(plan, executor)) : [];
    const fixed = own.filter((task) => !graph.components[task.component].restartable);
    if (fixed.length > 0)
      throw new WaterspoutError(
        'FATAL',
        `${message}\nThis peer's run ends, because ${listTasks(graph, fixed)} cannot be restarted.`,
      );
    if (this.isStopping)
      throw new WaterspoutError('FATAL', `${message}\nThe run was stopping, and it is not known how it ended.`);
    this.logger.warn({ worker: 0 }, `${message}\nThis peer has ended its tasks, and waits to join again.`);
  }

  private posting(): Posting {
    const { graph, settings: own, logs } = this.run;
    return {
      threads: own.threads,
      forwardsOutput: false,
      adapt: (charter: Charter) => {
        const { cores, transport, limits, wait, peers, index } = own;
        return {
          ...charter,
          module: graph.module,
          logs,
          settings: { ...charter.settings, cores, transport, limits, wait, peers, index },
        };
      },
      adopted: (board, isFirst) => {
        if (isFirst) this.collector = new Collector(graph, board);
        else this.collector.adopt(board);
      },
      keeps: (report: Report) => {
        if (report.type === 'series') this.collector.add(report.series);
        else if (report.type === 'log') this.logger[report.level](report.fields, report.message);
        return report.type === 'log';
      },
    };
  }
}
