import { type App, type Context, type GraphDescription, type Options, start, Topology } from '../../index.js';
import { componentOf } from '../description.js';
import type { Setup, StormLink } from './link.js';
import { type Definition, Outlet } from './streams.js';

const METRICS_INTERVAL_MS = 60_000;
/** Storm kills a worker three seconds after asking it to stop. */
const CLOSE_MS = 1000;

/** The component of ours that stands for Storm, in front of a bolt or behind a spout. */
export const STORM = '__storm';

export interface Packaged {
  readonly graph: GraphDescription;
  readonly definitions: ReadonlyMap<string, Definition>;
  readonly options: Options;
}

/**
 * One task's stay on Storm. It runs in a topology of its own, on this thread, so that retries, batches, ticks and
 * the order of calls are the engine's, as they are anywhere else.
 */
export class Stay {
  readonly inner: Topology;
  readonly id: string;
  readonly definition: Definition;
  /** What `context` says differently from the inner topology. */
  readonly place: Pick<
    Context,
    'component' | 'taskId' | 'taskIndex' | 'parallelism' | 'tasksOf' | 'allTasks' | 'describe'
  >;
  private app: Promise<App> | null = null;
  private readonly outlets = new Map<string, Outlet>();

  constructor(
    readonly link: StormLink,
    { componentid, taskid, 'task->component': components }: Setup,
    readonly packaged: Packaged,
  ) {
    const { graph, definitions } = packaged;
    const tasksOf = (id: string) => {
      if (!definitions.has(id)) throw new Error(`The topology has no component ${JSON.stringify(id)}`);
      return Object.keys(components)
        .filter((task) => components[task] === id)
        .map(Number);
    };
    const own = tasksOf(componentid);
    this.id = componentid;
    this.definition = definitions.get(componentid) as Definition;
    this.inner = new Topology(graph.name, import.meta.url);
    const position = { taskId: taskid, taskIndex: own.indexOf(taskid), parallelism: own.length };
    const allTasks = () => new Map(Object.entries(components).map(([task, id]) => [Number(task), id]));
    this.place = { component: componentid, ...position, tasksOf, allTasks, describe: () => graph };
  }

  get described(): GraphDescription['components'][number] {
    return componentOf(this.packaged.graph, this.id);
  }

  outlet(stream: string): Outlet {
    let outlet = this.outlets.get(stream);
    if (!outlet) {
      outlet = new Outlet(stream, this.place, this.packaged.graph);
      this.outlets.set(stream, outlet);
    }
    return outlet;
  }

  get hasStarted(): boolean {
    return this.app !== null;
  }

  /** Only the first call starts it. */
  run(options: Options = {}): Promise<App> {
    this.app ??= start(this.inner, { logger: this.link.logger, ...this.packaged.options, ...options, threads: 0 }).then(
      (app) => {
        setInterval(() => this.logMetrics(app), METRICS_INTERVAL_MS);
        return app;
      },
    );
    return this.app;
  }

  async close(): Promise<void> {
    await this.app?.then((app) => app.stop({ timeoutMs: CLOSE_MS })).catch(() => {});
  }

  /** Storm takes a child's metrics only under names that Java code has registered. */
  private async logMetrics(app: App): Promise<void> {
    const { counters, gauges } = await app.metrics();
    for (const { name, labels, value } of [...counters, ...gauges]) this.link.logger.info({ ...labels, value }, name);
  }
}
