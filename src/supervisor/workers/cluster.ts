import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { packError } from '../../base/portable-error.js';
import { deferred } from '../../base/promises.js';
import type { Logger, Settings } from '../../base/settings.js';
import type { Crew, CrewEvents, Launch } from '../../control/crew.js';
import type { Connection, Identity } from '../../link/socket-types.js';
import type { Sighting } from '../../metrics/lookout.js';
import type { Run } from '../../task/runtime.js';
import { charterOf } from '../charter.js';
import type { Directory, ToWorker } from './protocol.js';
import { RemoteWorker, type Request } from './remote-worker.js';
import { Site } from './site.js';
import { Sockets } from './sockets.js';

/** How the other workers come and go: as processes that the host starts, or as peers that someone else does. */
export interface Staffing {
  /** The worker has members to run, and no connection. */
  summon(worker: number): void;
  admits(worker: number, incarnation: number): boolean;
  /** Its connection has ended. Resolves with what to say of that, once it can be replaced. */
  explainLoss(worker: number, reason: string): Promise<string>;
  /** Resolves when none that it started is left. */
  dismissAll(): Promise<void>;
}

/** The longest that `metrics` or the end of a run waits for a worker that does not answer. */
const PATIENCE_MS = 1000;
const LINK_MASK = 2 ** 31 - 1;

/** The other processes of a run, as its coordinator sees them. */
export class Cluster {
  readonly sockets: Sockets;
  private readonly workers = new Map<number, RemoteWorker>();
  /** The cells of each worker's series, in the order in which it announced them. */
  private readonly seriesCells = new Map<number, Float64Array[]>();
  /** The present link between each pair of executors. */
  private readonly links = new Map<string, { link: number; first: number; second: number }>();
  /** A peer may still hold connections from a run before this one. */
  private lastLink = randomInt(LINK_MASK);
  private readonly met = deferred();
  private running: { run: Run; coordinator: CrewEvents; site: Site } | null = null;
  private hasStarted = false;

  constructor(
    identity: Identity,
    others: readonly number[],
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
    for (const worker of others) {
      const events = {
        joined: () => this.welcome(worker),
        disconnected: (reason: string) =>
          void staffing.explainLoss(worker, reason).then((message) => this.lose(worker, message)),
        wanted: () => staffing.summon(worker),
        request: (request: Request) => this.serve(worker, request),
      };
      this.workers.set(worker, new RemoteWorker(transport, events));
    }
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

  /** `launchHere` starts the executors of this process. */
  crewFor(run: Run, launchHere: Launch): Crew<number> {
    return {
      begin: (coordinator) => this.begin(run, coordinator, launchHere),
      launch: (executor, links, events) =>
        (this.workerOf(executor) ?? this.need().site).launch(executor, links, events),
      link: (first, second) => this.link(first, second),
      started: () => {
        this.hasStarted = true;
        this.tellAll({ type: 'started' });
      },
      refresh: () => patiently([...this.workers.values()].map((worker) => worker.sync())),
      look: (stacksOf) => this.look(stacksOf),
      disband: (error) => this.disband(error),
    };
  }

  private begin(run: Run, coordinator: CrewEvents, launchHere: Launch): void {
    const site = new Site(run, this.sockets, launchHere, (link, reason) => void this.confirmBreak(link, reason));
    this.running = { run, coordinator, site };
    for (const [worker, { joining }] of this.workers) if (joining !== null) this.welcome(worker);
    this.publishDirectory();
  }

  private link(first: number, second: number): [number, number] {
    this.lastLink = (this.lastLink + 1) & LINK_MASK;
    this.links.set([first, second].sort().join(), { link: this.lastLink, first, second });
    return [this.lastLink, this.lastLink];
  }

  private async look(stacksOf: readonly number[]): Promise<Sighting[]> {
    const sightings: (Sighting | undefined)[] = [];
    await patiently([...this.workers.values()].map(async (worker) => sightings.push(await worker.look(stacksOf))));
    return sightings.filter((sighting) => sighting !== undefined);
  }

  private async disband(error: unknown): Promise<void> {
    this.tellAll({ type: 'over', error: packError(error) });
    this.running?.site.close();
    const closed = [...this.workers.values()].map((worker) => worker.close());
    await Promise.all([this.sockets.close(), this.staffing.dismissAll(), patiently(closed)]);
  }

  lose(worker: number, message: string): void {
    this.seriesCells.delete(worker);
    this.workers.get(worker)?.lose(message);
    this.publishDirectory();
  }

  private need() {
    return this.running as NonNullable<Cluster['running']>;
  }

  private workerOf(executor: number): RemoteWorker | undefined {
    return this.workers.get(this.need().run.plan.executors[executor].worker);
  }

  private tellAll(message: ToWorker): void {
    for (const worker of this.workers.values()) worker.tell(message);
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
    const { run } = this.running;
    const charter = charterOf(run);
    // Each process has the secret already, and nothing that could be logged should carry it.
    const settings = { ...charter.settings, transport: { ...charter.settings.transport, secret: null } };
    const brief: ToWorker = { type: 'brief', charter: { ...charter, settings }, cells: run.board.cells.slice() };
    this.workers.get(worker)?.brief(this.hasStarted ? [brief, { type: 'started' }] : [brief]);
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
    const { run, coordinator } = this.need();
    const cells = this.seriesCells.get(worker) ?? [];
    this.seriesCells.set(worker, cells);
    if (request.type === 'setActive') return coordinator.setActive(request.isActive);
    if (request.type === 'observe') return coordinator.observe(request.stacksOf);
    if (request.type === 'stop') coordinator.stop(request.timeoutMs);
    else if (request.type === 'broken') void this.confirmBreak(request.link, request.reason);
    else if (request.type === 'series') {
      const cell = new Float64Array(1);
      cells.push(cell);
      coordinator.report({ type: 'series', series: { ...request.series, cell } });
    } else {
      run.board.copyWorker(worker, request.cells);
      for (const [index, cell] of cells.entries()) cell[0] = request.values[index];
    }
    return undefined;
  }

  /** A worker's links break when it dies, and its death is the better account. So both ends must first prove alive. */
  private async confirmBreak(link: number, reason: string): Promise<void> {
    const find = () => [...this.links.values()].find((known) => known.link === link);
    const broken = find();
    if (broken === undefined) return;
    await Promise.all([broken.first, broken.second].map((executor) => this.workerOf(executor)?.sync()));
    if (find() !== undefined) this.need().coordinator.linkBroke(broken.first, broken.second, reason);
  }
}

async function patiently(work: readonly Promise<unknown>[]): Promise<void> {
  const aborter = new AbortController();
  await Promise.race([Promise.all(work), sleep(PATIENCE_MS, undefined, aborter).catch(() => {})]);
  aborter.abort();
}
