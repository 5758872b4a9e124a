// Makes the plan of a rebalance: as even as a fresh one, with as few tasks moved as that allows.

import type { Settings } from '../base/settings.js';
import type { ComponentNode, Graph } from './graph.js';
import { keyGroupsOf } from './key-groups.js';
import { Layout } from './layout.js';
import type { Mobility } from './mobility.js';
import { type ExecutorPlan, NOWHERE, type Plan, staffOf, type TaskPlan, tasksOn } from './plan.js';
import { placeTasks } from './planner.js';
import { checkThreadsInAll } from './run-size.js';
import { taskCounts } from './task-counts.js';

/** A thread of the new plan. */
interface Place {
  readonly executor: ExecutorPlan;
  /** Its index in the plan, or NOWHERE while it is not known to be needed. */
  seat: number;
}

interface Running {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly settings: Settings;
}

/** Throws INVALID_OPTION for a change that would lose something. */
export function replan(running: Running, settings: Settings, epoch: number, mobility: Mobility): Plan {
  const { graph, plan: before } = running;
  const seating = new Seating(running, settings, mobility);
  const counts = taskCounts(graph, settings.parallelism, (node) =>
    mobility.followsThreads(node) ? seating.layout.sharedThreads : before.components[node.index].tasks.length,
  );
  const renewed = mobility.renewedBy(counts);
  const fresh = placeTasks(graph, counts, seating.layout);
  const tasks = before.tasks.map((task) =>
    task.executor === NOWHERE ? task : { ...task, executor: NOWHERE, since: epoch },
  );
  const idsOf = graph.components.map((): number[] => []);
  for (const { id, component, index } of tasks) idsOf[component][index] = id;
  const components = graph.components.map((node) => ({
    tasks: seating.place(node, fresh[node.index]).map((place, index): TaskPlan => {
      const executor = seating.seatOf(place);
      const former = before.components[node.index].tasks.at(index);
      const id = idsOf[node.index].at(index) ?? tasks.length + 1;
      const isKept = former?.executor === executor && !renewed.has(node);
      tasks[id - 1] = isKept ? former : { id, component: node.index, index, executor, since: epoch };
      return tasks[id - 1];
    }),
    keyGroups: keyGroupsOf(node, counts[node.index]),
  }));
  const staffed = [...new Set(components.flatMap((each) => each.tasks.map((task) => task.executor)))];
  const { executors } = seating;
  checkThreadsInAll(staffed.filter((seat) => !executors[seat].onHost).length);
  return { epoch, executors, staffed: staffed.sort((a, b) => a - b), tasks, components, edges: before.edges };
}

/** Matches the threads that the new settings provide with those that run. */
class Seating {
  readonly layout: Layout;
  readonly executors: ExecutorPlan[];
  private readonly before: Plan;
  private readonly isSameLayout: boolean;
  /** By their numbers in the layout: the host, and the shared threads. */
  private readonly places = new Map<number, Place>();
  private readonly placesBySeat = new Map<number, Place>();
  private readonly taken: Set<number>;

  constructor(
    private readonly running: Running,
    settings: Settings,
    private readonly mobility: Mobility,
  ) {
    this.layout = new Layout(settings);
    this.before = running.plan;
    this.executors = [...this.before.executors];
    this.taken = new Set(this.before.staffed);
    this.isSameLayout = settings.threads === running.settings.threads && settings.workers === running.settings.workers;
    const { workers, sharedThreads, hostThread } = this.layout;
    for (let worker = 0; worker < workers; worker++) {
      const survivors = this.survivorsIn(worker, settings.threads);
      for (let thread = worker; thread < sharedThreads; thread += workers) this.provide(thread, survivors.shift());
    }
    this.provide(
      hostThread,
      this.before.staffed.find((seat) => this.executors[seat].onHost),
    );
  }

  /** `fresh` has the thread that a new run would give each of its tasks. */
  place(node: ComponentNode, fresh: readonly number[]): Place[] {
    const formers = this.before.components[node.index].tasks.slice(0, fresh.length);
    if (node.isolated) return fresh.map((thread, index) => this.placeAlone(thread, formers.at(index)));
    const stays = formers.map((task) => this.placesBySeat.get(task.executor));
    const isUnchanged = this.isSameLayout && this.before.components[node.index].tasks.length === fresh.length;
    if (isUnchanged || node.port !== null) return stays as Place[];
    const freshPlaces = fresh.map((thread) => this.places.get(thread) as Place);
    const vacancies = this.isSameLayout ? this.spreadFrom(stays as Place[], freshPlaces) : freshPlaces;
    const claim = (place: Place | undefined) => {
      const at = vacancies.indexOf(place as Place);
      return at < 0 ? undefined : vacancies.splice(at, 1)[0];
    };
    const staying = formers.map((task, index) => {
      // With `threads: 0` no more, the host runs only its ports.
      const stay = stays[index]?.executor.onHost && this.layout.hostThread !== 0 ? undefined : stays[index];
      if (stay === undefined && !this.mobility.mayMove(task)) throw this.mobility.refuseMove(task);
      return claim(stay) ?? (this.mobility.movesFreely(task) ? undefined : stay);
    });
    return fresh.map((_, index) => staying[index] ?? (vacancies.shift() as Place));
  }

  /** A seat that is given up now is not used again until a later epoch. */
  seatOf(place: Place): number {
    if (place.seat === NOWHERE) {
      for (place.seat = 0; this.taken.has(place.seat);) place.seat++;
      this.taken.add(place.seat);
    }
    this.executors[place.seat] = place.executor;
    return place.seat;
  }

  private provide(thread: number, seat = NOWHERE): void {
    const place = { executor: this.layout.executorOf(thread), seat };
    this.places.set(thread, place);
    if (seat !== NOWHERE) this.placesBySeat.set(seat, place);
  }

  /** The shared threads of a worker that go on. Those with a task that cannot move have the first claim. */
  private survivorsIn(worker: number, threads: number): number[] {
    const { before, mobility } = this;
    const isShared = (seat: number) =>
      !before.executors[seat].onHost && !this.running.graph.components[tasksOn(before, seat)[0].component].isolated;
    const isNeeded = (seat: number) =>
      Math.max(
        ...tasksOn(before, seat).map((task) => (mobility.movesFreely(task) ? 0 : mobility.mayMove(task) ? 1 : 2)),
      );
    return staffOf(before, this.layout.processOf(worker))
      .filter(isShared)
      .sort((one, other) => isNeeded(other) - isNeeded(one))
      .slice(0, threads)
      .sort((one, other) => one - other);
  }

  /** As many places as `fresh` has, dealt round the shared threads, those that have most of `stays` first. */
  private spreadFrom(stays: readonly Place[], fresh: readonly Place[]): Place[] {
    const weights = new Map<Place, number>();
    for (const place of stays) weights.set(place, (weights.get(place) ?? 0) + 1);
    const shared = [...this.places].flatMap(([thread, place]) => (thread < this.layout.sharedThreads ? place : []));
    const order = [...new Set([...fresh, ...shared])].sort(
      (one, other) => (weights.get(other) ?? 0) - (weights.get(one) ?? 0),
    );
    return fresh.map((_, index) => order[index % order.length]);
  }

  private placeAlone(thread: number, former: TaskPlan | undefined): Place {
    const { layout, mobility } = this;
    const wanted = { executor: layout.executorOf(thread), seat: NOWHERE };
    if (former === undefined) return wanted;
    const executor = this.before.executors[former.executor];
    const goesOn = executor.worker < layout.workers && executor.process === layout.processOf(executor.worker);
    if (!goesOn && !mobility.mayMove(former)) throw mobility.refuseMove(former);
    const stays =
      goesOn && (this.isSameLayout || !mobility.movesFreely(former) || executor.worker === wanted.executor.worker);
    return stays ? { executor, seat: former.executor } : wanted;
  }
}
