import { packError, unpackError } from '../../base/portable-error.js';
import { preview } from '../../base/preview.js';
import { unlessCalled } from '../../base/promises.js';
import type { Member } from '../../control/crew.js';
import { Epochs } from '../../control/epochs.js';
import type { Connection } from '../../link/socket-types.js';
import { Board } from '../../metrics/board.js';
import { Lookout } from '../../metrics/lookout.js';
import type { Report } from '../../task/runtime.js';
import type { Charter, Chartered } from '../charter.js';
import type { OutputWriter } from '../output-relay.js';
import { answer, invoke, packReport, Questions } from '../questions.js';
import { Site } from '../site.js';
import { launchThreads } from '../thread-member.js';
import { FigureSender } from './figures.js';
import { type Brief, type Conversation, converse, type ToCoordinator, type ToWorker } from './protocol.js';
import type { Sockets } from './sockets.js';

/** How stale the coordinator's view of this worker's counters can be, unless it asks. */
const FIGURES_EVERY_MS = 100;

/** How a connection to the coordinator ended: with the run, well or not, or with no word. */
type Parting = { readonly isOver: true; readonly error: unknown } | { readonly isOver: false; readonly reason: string };

/** What differs between a peer and a worker that the host has started. */
export interface Posting {
  readonly threads: number;
  /** Output goes to the coordinator's standard streams, not to this process's. */
  readonly forwardsOutput: boolean;
  /** Puts this process's own facts into the coordinator's charter. */
  adapt(charter: Charter): Charter;
  /** This is the board from now on. `isFirst` says that it owes nothing to any before it. */
  adopted?(board: Board, isFirst: boolean): void;
  /** Sees each report first. True if it has dealt with it. */
  keeps(report: Report): boolean;
}

/**
 * A worker process's main thread, for as long as one connection to the coordinator lasts. It starts the executors'
 * threads and passes on what is said to them and by them. It runs none of the user's code, so it always answers.
 */
export class Foreman {
  /** Every task of the run is open. */
  readonly started = Promise.withResolvers<void>();
  readonly parted = Promise.withResolvers<Parting>();
  /** Set once it has been briefed. */
  post: { readonly epochs: Epochs<Chartered>; readonly site: Site; lookout: Lookout } | null = null;
  private readonly conversation: Conversation<ToCoordinator>;
  private readonly questions = new Questions();
  private readonly members = new Map<number, Member<number>>();
  private readonly figures = new FigureSender(
    () => this.post?.epochs.current.board,
    (message) => this.send(message),
  );
  private readonly timer = setInterval(() => this.figures.send(), FIGURES_EVERY_MS);
  private readonly onParted = new Set<() => void>();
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

  /** Settles as `ifParted` does when the connection ends first. */
  ask(question: (id: number) => ToCoordinator, ifParted: () => Promise<never>): Promise<unknown> {
    if (this.hasParted) return ifParted();
    return unlessCalled(
      this.onParted,
      this.questions.ask((id) => this.send(question(id))),
      ifParted,
    );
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
    for (const giveUp of this.onParted) giveUp();
  }

  private receive(message: ToWorker): void {
    if (message.type === 'brief') this.takePost(message);
    else if (message.type === 'directory') this.sockets.setDirectory(message.directory);
    else if (message.type === 'prepare') this.need().epochs.next = this.charteredBy(message.charter);
    else if (message.type === 'adopt') this.adopt(message.epoch, message.cells);
    else if (message.type === 'launch') this.launch(message);
    else if (message.type === 'answer') this.questions.hear(message);
    else if (message.type === 'started') this.started.resolve();
    else if (message.type === 'time') this.noteTime(message.wallMs);
    else if (message.type === 'over') this.part({ isOver: true, error: unpackError(message.error) });
    else if (message.type === 'sync') this.answer(message.id, Promise.resolve());
    else if (message.type === 'look')
      this.answer(message.id, Promise.resolve(this.post?.lookout.look(message.stacksOf)));
    else this.call(message);
  }

  private call({ id, life, method, args }: Extract<ToWorker, { type: 'call' }>): void {
    const member = this.members.get(life);
    if (method === 'dismiss') {
      const dismissed = member?.dismiss(args[0] === true) ?? Promise.resolve();
      this.answer(
        id,
        dismissed.then(() => void this.members.delete(life)),
      );
    } else if (member) this.answer(id, invoke(member, method, args));
  }

  private takePost({ charter, cells }: Brief): void {
    const epochs = new Epochs(this.charteredBy(charter));
    const { board } = epochs.current;
    board.inherit(board, cells, this.worker);
    const forward: OutputWriter = (output, done) =>
      void this.questions.ask((id) => this.send({ type: 'print', id, output })).then(done);
    const launch = launchThreads(epochs, this.posting.forwardsOutput ? forward : undefined);
    const site = new Site(epochs, launch, (link, worker, ringBytes) =>
      this.sockets.open(link, worker, ringBytes, (reason) => this.send({ type: 'broken', link, reason })),
    );
    this.post = { epochs, site, lookout: this.lookoutOf(epochs.current) };
    this.posting.adopted?.(board, true);
  }

  private adopt(epoch: number, cells: Float64Array): void {
    const post = this.need();
    const before = post.epochs.current;
    post.epochs.settle(epoch);
    const { current } = post.epochs;
    const { plan } = current.charter;
    if (current !== before) {
      current.board.inherit(current.board, cells, this.worker);
      current.board.leadMs = before.board.leadMs;
      post.lookout.close();
      post.lookout = this.lookoutOf(current);
    }
    post.site.keepOnly(plan.staffed);
    this.figures.keepOnly(plan);
    this.posting.adopted?.(current.board, false);
  }

  private charteredBy(given: Charter): Chartered {
    const charter = this.posting.adapt(given);
    return { charter, board: new Board(charter.plan) };
  }

  private lookoutOf({ charter, board }: Chartered): Lookout {
    return new Lookout(board, this.worker, charter.settings.cores);
  }

  private get worker(): number {
    return this.sockets.options.identity.worker;
  }

  private need() {
    return this.post as NonNullable<Foreman['post']>;
  }

  /** The message's time on its way only makes a deadline seem later, so no call is refused early. */
  private noteTime(wallMs: number): void {
    if (this.post !== null) this.post.epochs.current.board.leadMs = wallMs - Date.now();
  }

  private launch({ life, executor, links }: Extract<ToWorker, { type: 'launch' }>): void {
    const member = this.post?.site.launch(executor, links, {
      report: (report) => this.report(life, report),
      died: ({ cause, ...death }) => {
        this.members.delete(life);
        this.figures.send();
        this.send({ type: 'died', life, death, cause: packError(cause) });
      },
    });
    this.members.set(life, member as Member<number>);
  }

  private answer(id: number, work: Promise<unknown>): void {
    answer(id, work, (message) => {
      this.figures.send();
      this.send(message);
    });
  }

  private report(life: number, report: Report): void {
    if (this.posting.keeps(report)) return;
    if (report.type === 'series') {
      this.figures.announce(report.series);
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
}
