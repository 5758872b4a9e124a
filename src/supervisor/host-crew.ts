import type { Logger } from '../base/settings.js';
import type { Crew, CrewEvents, Launch } from '../control/crew.js';
import { Epochs } from '../control/epochs.js';
import type { Sighting } from '../metrics/lookout.js';
import type { Run } from '../task/runtime.js';
import { type Chartered, charterOf } from './charter.js';
import { LinkBook } from './link-book.js';
import { Site } from './site.js';
import { launchThreads } from './thread-member.js';
import type { Cluster } from './workers/cluster.js';

export interface Hosted extends Chartered {
  readonly run: Run;
}

/** Listens for other processes. All that they take is loaded only then. */
export async function openCluster(run: Run, logger: Logger): Promise<Cluster> {
  return (await import('./workers/crews.js')).openCluster(run, logger);
}

/** The coordinator's executors: on its own thread, on threads of its process, and in other processes. */
export class HostCrew implements Crew<number> {
  private readonly epochs: Epochs<Hosted>;
  private readonly links = new LinkBook();
  private readonly site: Site;
  private coordinator!: CrewEvents;
  private isOver = false;

  /** `cluster` is null until the run has other processes. */
  constructor(
    run: Run,
    private cluster: Cluster | null,
    private readonly logger: Logger,
    launchOnHost: (run: Run, ...args: Parameters<Launch>) => ReturnType<Launch>,
  ) {
    this.epochs = new Epochs(hosted(run));
    const onThread = launchThreads(this.epochs);
    const launchHere: Launch = (executor, ends, events) => {
      const { run } = this.epochs.of(executor);
      return run.plan.executors[executor].onHost
        ? launchOnHost(run, executor, ends, events)
        : onThread(executor, ends, events);
    };
    this.site = new Site(this.epochs, launchHere, (...args) => (this.cluster as Cluster).openSocket(...args));
  }

  begin(coordinator: CrewEvents): void {
    this.coordinator = coordinator;
    this.cluster?.begin(this.epochs, this.links, coordinator);
  }

  launch(...[executor, links, events]: Parameters<Launch<number>>): ReturnType<Launch<number>> {
    return (this.cluster?.workerOf(executor) ?? this.site).launch(executor, links, events);
  }

  link(first: number, second: number): [number, number] {
    const link = this.links.add(first, second);
    return [link, link];
  }

  started(): void {
    this.cluster?.started();
  }

  async prepare(next: Run): Promise<void> {
    if (this.cluster === null && next.settings.workers > 0) {
      this.cluster = await openCluster(next, this.logger);
      if (this.isOver) return this.cluster.disband(undefined);
      this.begin(this.coordinator);
    }
    this.epochs.next = hosted(next);
    this.cluster?.prepare();
  }

  adopt({ plan }: Run): void {
    this.epochs.settle(plan.epoch);
    this.links.keepOnly(plan.staffed);
    this.site.keepOnly(plan.staffed);
    this.cluster?.adopt();
  }

  async tidy(): Promise<void> {
    await this.cluster?.tidy();
  }

  async refresh(): Promise<void> {
    await this.cluster?.refresh();
  }

  async look(stacksOf: readonly number[]): Promise<Sighting[]> {
    return (await this.cluster?.look(stacksOf)) ?? [];
  }

  async disband(error: unknown): Promise<void> {
    this.isOver = true;
    const disbanded = this.cluster?.disband(error);
    this.site.close();
    await disbanded;
  }
}

function hosted(run: Run): Hosted {
  return { run, charter: charterOf(run), board: run.board };
}
