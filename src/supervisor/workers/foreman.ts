import { packError, unpackError } from '../../base/portable-error.js';
import { preview } from '../../base/preview.js';
import { deferred } from '../../base/promises.js';
import type { Member } from '../../control/crew.js';
import type { Connection } from '../../link/socket-types.js';
import { Board } from '../../metrics/board.js';
import { Lookout } from '../../metrics/lookout.js';
import type { Series } from '../../metrics/series.js';
import type { Report } from '../../task/runtime.js';
import type { Charter } from '../charter.js';
import type { OutputWriter } from '../output-relay.js';
import { answer, invoke, packReport, Questions } from '../questions.js';
import { launchThreads } from '../thread-member.js';
import { type Brief, type Conversation, converse, type ToCoordinator, type ToWorker } from './protocol.js';
import { Site } from './site.js';
import type { Sockets } from './sockets.js';

/** How stale the coordinator's view of this worker's counters can be, unless it asks. */
const FIGURES_EVERY_MS = 100;

/** How a connection to the coordinator ended: with the run, well or not, or with no word. */
export type Parting =
  { readonly isOver: true; readonly error: unknown } | { readonly isOver: false; readonly reason: string };

/** What differs between a peer and a worker that the host has started. */
export interface Posting {
  readonly threads: number;
  /** Output goes to the coordinator's standard streams, not to this process's. */
  readonly forwardsOutput: boolean;
  /** Puts this process's own facts into the coordinator's charter. */
  adapt(charter: Charter): Charter;
  briefed?(charter: Charter, board: Board): void;
  /** Sees each report first. True if it has dealt with it. */
  keeps(report: Report): boolean;
}

/**
 * A worker process's main thread, for as long as one connection to the coordinator lasts. It starts the executors'
 * threads and passes on what is said to them and by them. It runs none of the user's code, so it always answers.
 */
export class Foreman {
  /** Every task of the run is open. */
  readonly started = deferred();
  readonly parted = deferred<Parting>();
  /** Set once it has been briefed. */
  post: { readonly charter: Charter; readonly board: Board; readonly site: Site; readonly lookout: Lookout } | null =
    null;
  private readonly conversation: Conversation<ToCoordinator>;
  private readonly questions = new Questions();
  private readonly members = new Map<number, Member<number>>();
  private readonly series: Series[] = [];
  private sentFigures = Buffer.alloc(0);
  private readonly timer = setInterval(() => this.sendFigures(), FIGURES_EVERY_MS);
  private hasParted = false;

  constructor(
    connection: Connection,
    private readonly sockets: Sockets,
    private readonly posting: Posting,
  ) {
    this.conversation = converse<ToWorker, ToCoordinator>(
      connection,
      sockets.options.transport,
      (message) => this.receive(message),
      (reason) => this.part({ isOver: false, reason }),
    );
    this.send({ type: 'join', port: sockets.port, threads: posting.threads });
  }

  send(message: ToCoordinator): void {
    if (!this.hasParted) this.conversation.send(message);
  }

  ask(question: (id: number) => ToCoordinator): Promise<unknown> {
    return Promise.race([this.questions.ask((id) => this.send(question(id))), this.parted.promise]);
  }

  /** Without the coordinator, tasks here could be running beside their replacements. So they end at once. */
  part(parting: Parting): void {
    if (this.hasParted) return;
    this.hasParted = true;
    clearInterval(this.timer);
    for (const member of this.members.values()) void member.dismiss(true);
    this.post?.site.close();
    this.post?.lookout.close();
    void this.conversation.close();
    this.parted.resolve(parting);
  }

  private receive(message: ToWorker): void {
    if (message.type === 'brief') this.takePost(message);
    else if (message.type === 'directory') this.sockets.setDirectory(message.directory);
    else if (message.type === 'launch') this.launch(message);
    else if (message.type === 'answer') this.questions.hear(message);
    else if (message.type === 'started') this.started.resolve();
    else if (message.type === 'over') this.part({ isOver: true, error: unpackError(message.error) });
    else if (message.type === 'sync') this.answer(message.id, Promise.resolve());
    else if (message.type === 'look')
      this.answer(message.id, Promise.resolve(this.post?.lookout.look(message.stacksOf)));
    else {
      const member = this.members.get(message.life);
      if (member) this.answer(message.id, invoke(member, message.method, message.args));
      else if (message.method === 'dismiss') this.answer(message.id, Promise.resolve());
    }
  }

  private takePost({ charter: given, cells }: Brief): void {
    const charter = this.posting.adapt(given);
    const board = new Board(charter.plan);
    const { worker } = this.sockets.options.identity;
    board.copyWorker(worker, cells);
    const forward: OutputWriter = (output, done) =>
      void this.questions.ask((id) => this.send({ type: 'print', id, output })).then(done);
    const launch = launchThreads(charter, board, this.posting.forwardsOutput ? forward : undefined);
    const site = new Site(charter, this.sockets, launch, (link, reason) => this.send({ type: 'broken', link, reason }));
    this.post = { charter, board, site, lookout: new Lookout(charter.plan, board, worker, charter.settings.cores) };
    this.posting.briefed?.(charter, board);
  }

  private launch({ life, executor, links }: Extract<ToWorker, { type: 'launch' }>): void {
    const member = this.post?.site.launch(executor, links, {
      report: (report) => this.report(life, report),
      died: ({ cause, ...death }) => {
        this.members.delete(life);
        this.sendFigures();
        this.send({ type: 'died', life, death, cause: packError(cause) });
      },
    });
    this.members.set(life, member as Member<number>);
  }

  private answer(id: number, work: Promise<unknown>): void {
    answer(id, work, (message) => {
      this.sendFigures();
      this.send(message);
    });
  }

  private report(life: number, report: Report): void {
    if (this.posting.keeps(report)) return;
    if (report.type === 'series') {
      const { cell: _, ...series } = report.series;
      this.series.push(report.series);
      this.send({ type: 'series', series });
      return;
    }
    try {
      this.send({ type: 'report', life, report: packReport(report) });
    } catch (cause) {
      // Shared memory, for one, can cross threads and not processes.
      const substitute: Report =
        report.type === 'log'
          ? { ...report, fields: { fields: preview(report.fields) } }
          : {
              type: 'broken',
              message: `A ${report.type} cannot be sent to another process: ${String(cause)}`,
              cause: undefined,
            };
      this.send({ type: 'report', life, report: substitute });
    }
  }

  private sendFigures(): void {
    if (this.post === null) return;
    const cells = this.post.board.cells.slice();
    const values = Float64Array.from(this.series, ({ cell }) => cell[0]);
    const figures = Buffer.concat([Buffer.from(cells.buffer), Buffer.from(values.buffer)]);
    if (!figures.equals(this.sentFigures)) this.send({ type: 'figures', cells, values });
    this.sentFigures = figures;
  }
}
