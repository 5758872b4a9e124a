import { setTimeout as sleep } from 'node:timers/promises';
import { packError } from '../../base/portable-error.js';
import type { Logger, Settings } from '../../base/settings.js';
import type { CrewEvents } from '../../control/crew.js';
import type { Epochs } from '../../control/epochs.js';
import type { Connection, Identity } from '../../link/socket-types.js';
import type { Sighting } from '../../metrics/lookout.js';
import { staffOf } from '../../topology/plan.js';
import { type Charter, type Chartered, loadTimeoutMsOf } from '../charter.js';
import type { LinkBook } from '../link-book.js';
import type { OpenSocket } from '../site.js';
import { FigureReceiver } from './figures.js';
import type { Directory, ToWorker } from './protocol.js';
import { RemoteWorker, type Request } from './remote-worker.js';
import { Sockets } from './sockets.js';

/** How the other workers come and go: as processes that the host starts, or as peers that someone else does. */
export interface Staffing {
  /** The worker has members to run, and no connection. One that the host starts gets that long to make one. */
  summon(worker: number, timeoutMs: number): void;
  admits(worker: number, incarnation: number): boolean;
  /** Its connection has ended. Resolves with what to say of that, once it can be replaced. */
  explainLoss(worker: number, reason: string): Promise<string>;
  /** It has no more to do. Resolves when it has ended, if it is for the host to end it. */
  dismiss(worker: number): Promise<void>;
  /** Resolves when none that it started is left. */
  dismissAll(): Promise<void>;
}

/** The longest that `metrics` or the end of a run waits for a worker that does not answer. */
const PATIENCE_MS = 1000;
const TIME_EVERY_MS = 1000;

/** The other processes of a run, as its coordinator sees them. */
export class Cluster {
  readonly sockets: Sockets;
  private readonly workers = new Map<number, RemoteWorker>();
  private readonly figures = new Map<number, FigureReceiver>();
  private readonly met = Promise.withResolvers<void>();
  private running: { epochs: Epochs<Chartered>; links: LinkBook; coordinator: CrewEvents } | null = null;
  private hasStarted = false;
  private timeTeller: NodeJS.Timeout | undefined;

  constructor(
    identity: Identity,
    { transport, peers }: Settings,
    logger: Logger,
    private readonly staffing: Staffing,
  ) {
    this.sockets = new Sockets({
      identity,
      transport,
      peers,
      logger,
      onControl: (connection) => this.admit(connection),
    });
    for (let worker = 1; worker < (peers?.length ?? 0); worker++) this.enrol(worker);
  }

  async listen(): Promise<void> {
    await this.sockets.listen().catch(async (error) => {
      await this.staffing.dismissAll();
      throw error;
    });
  }

  /** Waits until every other worker has joined, and returns how many threads each offers. */
  async meet(): Promise<number[]> {
    this.checkAttendance('Listening.');
    await this.met.promise;
    return [...this.workers.values()].flatMap(({ joining }) => joining?.threads ?? []);
  }

  begin(epochs: Epochs<Chartered>, links: LinkBook, coordinator: CrewEvents): void {
    this.running = { epochs, links, coordinator };
    this.timeTeller = setInterval(() => this.tellTime(), TIME_EVERY_MS).unref();
    for (const [worker, { joining }] of this.workers) if (joining !== null) this.welcome(worker);
    this.publishDirectory();
  }

  /** Undefined for an executor of this process. */
  workerOf(executor: number): RemoteWorker | undefined {
    const { process } = this.need().epochs.of(executor).charter.plan.executors[executor];
    if (process === this.sockets.options.identity.worker) return undefined;
    return this.workers.get(process) ?? this.enrol(process);
  }

  readonly openSocket: OpenSocket = (link, worker, ringBytes) =>
    this.sockets.open(link, worker, ringBytes, (reason) => void this.confirmBreak(link, reason));

  started(): void {
    this.hasStarted = true;
    this.tellAll({ type: 'started' });
  }

  /** Tells the workers of the next epoch. */
  prepare(): void {
    this.tellAll({ type: 'prepare', charter: withoutSecret((this.need().epochs.next as Chartered).charter) });
  }

  /** Tells them which is in force now. */
  adopt(): void {
    const { board } = this.need().epochs.current;
    this.tellAll({ type: 'adopt', epoch: board.plan.epoch, cells: board.cells.slice() });
  }

  /** Ends the workers that it has started, and that have no executor left. */
  async tidy(): Promise<void> {
    const { plan, settings } = this.need().epochs.current.charter;
    const idle = [...this.workers].filter(([worker]) => settings.peers === null && staffOf(plan, worker).length === 0);
    const endings = idle.map(([worker, remote]) => {
      this.lose(worker, `Worker ${worker} was dismissed`, remote);
      this.workers.delete(worker);
      return this.staffing.dismiss(worker);
    });
    await Promise.all(endings);
  }

  refresh(): Promise<void> {
    return patiently([...this.workers.values()].map((worker) => worker.sync()));
  }

  async look(stacksOf: readonly number[]): Promise<Sighting[]> {
    const { plan, settings } = this.need().epochs.current.charter;
    // One that a rebalance is bringing has no place in this epoch's reading.
    const present = [...this.workers].filter(([worker]) => settings.peers !== null || staffOf(plan, worker).length > 0);
    const sightings: (Sighting | undefined)[] = [];
    await patiently(present.map(async ([, worker]) => sightings.push(await worker.look(stacksOf))));
    return sightings.filter((sighting) => sighting !== undefined);
  }

  async disband(error: unknown): Promise<void> {
    clearInterval(this.timeTeller);
    this.tellAll({ type: 'over', error: packError(error) });
    const closed = [...this.workers.values()].map((worker) => worker.close());
    await Promise.all([this.sockets.close(), this.staffing.dismissAll(), patiently(closed)]);
  }

  /** `remote` may have been dismissed by now, and its number be another's. */
  lose(worker: number, message: string, remote = this.workers.get(worker)): void {
    if (remote === undefined || remote !== this.workers.get(worker)) return;
    this.figures.delete(worker);
    remote.lose(message);
    this.publishDirectory();
  }

  private enrol(worker: number): RemoteWorker {
    const { staffing } = this;
    const remote: RemoteWorker = new RemoteWorker(this.sockets.options.transport, {
      joined: () => this.welcome(worker),
      disconnected: (reason) =>
        void staffing.explainLoss(worker, reason).then((message) => this.lose(worker, message, remote)),
      wanted: () => {
        const { current, next } = this.need().epochs;
        staffing.summon(worker, loadTimeoutMsOf((next ?? current).charter));
      },
      request: (request) => this.serve(worker, request),
    });
    this.workers.set(worker, remote);
    return remote;
  }

  private need() {
    return this.running as NonNullable<Cluster['running']>;
  }

  private tellAll(message: ToWorker): void {
    for (const worker of this.workers.values()) worker.tell(message);
  }

  /** The clocks of several machines differ, and drift. */
  private tellTime(): void {
    if (this.sockets.options.peers !== null) this.tellAll({ type: 'time', wallMs: Date.now() });
  }

  private admit(connection: Connection): void {
    const { worker, incarnation } = connection.peer;
    const remote = this.workers.get(worker);
    if (remote === undefined || !this.staffing.admits(worker, incarnation)) {
      connection.close();
      return;
    }
    // It has ended its own tasks before it came back, whether or not its old connection has timed out here.
    if (remote.isConnected)
      this.lose(worker, `Worker ${worker} lost its connection or was restarted, and has joined again`);
    remote.connect(connection);
  }

  private checkAttendance(news: string): void {
    const missing = [...this.workers].flatMap(([worker, { joining }]) => (joining === null ? [worker] : []));
    const waiting = `Waiting for ${missing.length > 1 ? 'workers' : 'worker'} ${missing.join(', ')}.`;
    if (missing.length === 0) this.met.resolve();
    else this.sockets.options.logger?.info({ missing }, `${news} ${waiting}`);
  }

  private welcome(worker: number): void {
    if (this.running === null) {
      this.checkAttendance(`Worker ${worker} has joined.`);
      return;
    }
    const { current, next } = this.running.epochs;
    const news: ToWorker[] = [
      { type: 'brief', charter: withoutSecret(current.charter), cells: current.board.cells.slice() },
    ];
    if (next !== null) news.push({ type: 'prepare', charter: withoutSecret(next.charter) });
    if (this.hasStarted) news.push({ type: 'started' });
    this.workers.get(worker)?.brief(news);
    this.tellTime();
    this.publishDirectory();
  }

  private publishDirectory(): void {
    const { worker: own, incarnation } = this.sockets.options.identity;
    const joined = [...this.workers].flatMap(([worker, { joining }]) =>
      joining === null ? [] : [[worker, joining] as const],
    );
    const directory: Directory = new Map(joined).set(own, { port: this.sockets.port, incarnation, threads: 0 });
    this.sockets.setDirectory(directory);
    this.tellAll({ type: 'directory', directory });
  }

  private serve(worker: number, request: Request): Promise<unknown> | undefined {
    const { epochs, coordinator } = this.need();
    const figures = this.figures.get(worker) ?? new FigureReceiver(worker);
    this.figures.set(worker, figures);
    if (request.type === 'setActive') return coordinator.setActive(request.isActive);
    if (request.type === 'rebalance') return coordinator.rebalance(request.change, request.timeoutMs);
    if (request.type === 'observe') return coordinator.observe(request.stacksOf);
    if (request.type === 'stop') coordinator.stop(request.timeoutMs);
    else if (request.type === 'broken') void this.confirmBreak(request.link, request.reason);
    else if (request.type === 'figures') figures.receive(request, epochs.current.board);
    else coordinator.report({ type: 'series', series: { ...request.series, cell: figures.cellOf(request.serial) } });
    return undefined;
  }

  /** A worker's links break when it dies, and its death is the better account. So both ends must first prove alive. */
  private async confirmBreak(link: number, reason: string): Promise<void> {
    const { links, coordinator } = this.need();
    const executors = links.executorsOf(link);
    if (executors === undefined) return;
    await Promise.all(executors.map((executor) => this.workerOf(executor)?.sync()));
    if (links.executorsOf(link) !== undefined) coordinator.linkBroke(...executors, reason);
  }
}

/** Each process has the secret already, and nothing that could be logged should carry it. */
function withoutSecret(charter: Charter): Charter {
  const { settings } = charter;
  return { ...charter, settings: { ...settings, transport: { ...settings.transport, secret: null } } };
}

async function patiently(work: readonly Promise<unknown>[]): Promise<void> {
  const aborter = new AbortController();
  await Promise.race([Promise.all(work), sleep(PATIENCE_MS, undefined, aborter).catch(() => {})]);
  aborter.abort();
}
