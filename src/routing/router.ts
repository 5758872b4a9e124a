import { keyReaderOf } from '../grouping/key.js';
import type { Link } from '../link/link.js';
import { BoltTask } from '../task/bolt-task.js';
import type { BoltCode, Origin, Route } from '../task/route.js';
import type { Runtime } from '../task/runtime.js';
import { SpoutTask } from '../task/spout-task.js';
import type { Task } from '../task/task.js';
import type { BoltNode, ComponentNode, Edge, StreamNode } from '../topology/graph.js';
import type { TaskPlan } from '../topology/plan.js';
import { compileBolt, compileFeed } from './bolt-code.js';
import { compileRoute } from './emit-code.js';
import { laneOf, taskOfLane } from './frame-layout.js';
import { type FeedFrames, Inbound } from './inbound.js';
import { LocalLane } from './local-lane.js';
import type { Addresses, Post } from './post.js';
import { Congestion, CyclePressure, SenderPressure } from './pressure.js';
import { RemoteLane } from './remote-lane.js';
import { Target } from './target.js';

/** Builds one executor's routes from the plan, and gives its tasks their generated code. */
export class Router implements Addresses {
  /** By their ids, which every executor works out alike. */
  private readonly origins: Origin[] = [];
  private readonly originsByEdge: Origin[][];
  private readonly tasks: Map<number, Task>;
  /** By lane. */
  private readonly targets = new Map<number, Target>();
  private readonly codes = new Map<BoltNode, BoltCode>();
  private readonly feeds = new Map<BoltNode, FeedFrames>();
  private readonly congestions = new Map<number, Congestion>();

  constructor(
    private readonly runtime: Runtime,
    private readonly post: Post,
    tasks: readonly Task[],
  ) {
    const { graph } = runtime;
    post.addresses = this;
    this.tasks = new Map(tasks.map((task) => [task.id, task]));
    this.originsByEdge = graph.edges.map((edge) => this.makeOrigins(edge));
    // Downstream first, since an emit has the calls that it makes compiled in.
    const spouts = graph.components.filter((node) => node.kind === 'spout');
    for (const node of [...graph.stages.flat().reverse(), ...spouts]) this.wire(node);
  }

  remoteLane(lane: number): RemoteLane {
    return this.targets.get(lane)?.remote as RemoteLane;
  }

  newInbound(lane: number): Inbound {
    const task = this.tasks.get(taskOfLane(lane)) as BoltTask;
    const feed = obtain(this.feeds, task.node, () => compileFeed(task.node, task.code));
    return new Inbound(task, lane, this.origins, feed);
  }

  congestion(stage: number): Congestion {
    return obtain(this.congestions, stage, () => {
      const tasks = this.runtime.graph.stages[stage].flatMap((bolt) => this.tasksOf(bolt));
      return new Congestion(stage, tasks, this.post);
    });
  }

  /** Another executor has died, and `link` leads to the one that will replace it. */
  relink(executor: number, link: Link): void {
    const peer = this.post.connect(executor, link);
    for (const { plan, remote } of this.targets.values()) if (plan.executor === executor) remote?.restart(peer);
    for (const congestion of this.congestions.values()) {
      congestion.hear(executor, false);
      congestion.announce();
    }
  }

  private plansOf(node: ComponentNode): readonly TaskPlan[] {
    return this.runtime.plan.components[node.index].tasks;
  }

  private tasksOf(node: ComponentNode): Task[] {
    return this.plansOf(node).flatMap(({ id }) => this.tasks.get(id) ?? []);
  }

  private makeOrigins(edge: Edge): Origin[] {
    const { component, name } = edge.stream;
    const keyOf = keyReaderOf(edge);
    return this.plansOf(component).map((task) => {
      const source = Object.freeze({ component: component.id, stream: name, task: task.id });
      const origin = { id: this.origins.length, edge: edge.id, source, keyOf };
      this.origins.push(origin);
      return origin;
    });
  }

  private wire(node: ComponentNode): void {
    const tasks = this.tasksOf(node);
    if (tasks.length === 0) return;
    const routes = node.streams.map((stream) => this.routeOf(stream));
    const byName = new Map(routes.map((route) => [route.stream.name, route]));
    if (node.kind === 'bolt') this.codes.set(node, compileBolt(routes[0], this.runtime));
    const deadLetters =
      node.kind === 'spout' && node.deadLetters.edges.length > 0 ? this.routeOf(node.deadLetters) : null;
    for (const task of tasks) {
      task.routes = byName;
      task.defaultRoute = routes[0];
      if (task instanceof BoltTask) task.code = this.codes.get(task.node) as BoltCode;
      else if (task instanceof SpoutTask) task.deadLetterRoute = deadLetters;
    }
  }

  private routeOf(stream: StreamNode): Route {
    const { runtime, post } = this;
    const wirings = stream.edges.map((edge) => ({
      edge,
      targets: this.plansOf(edge.to).map((plan) => this.targetOf(plan, edge)),
      origins: this.originsByEdge[edge.id],
      // A call within a cycle could recurse, so such tuples always queue.
      accept: edge.inCycle ? null : (this.codes.get(edge.to)?.accept ?? null),
    }));
    const spreadHost = {
      now: () => runtime.clock.now(),
      exchange() {
        post.flush();
        post.catchUp();
      },
    };
    return compileRoute(stream, wirings, { run: runtime, executor: runtime.executor, spreadHost });
  }

  /** Edges to one task share a lane, which keeps the order between two tasks across streams. */
  private targetOf(plan: TaskPlan, { inCycle, to }: Edge): Target {
    const { runtime, post } = this;
    const lane = laneOf(plan.id, inCycle);
    return obtain(this.targets, lane, () => {
      const pressure = inCycle ? new CyclePressure(this.congestion(to.stage)) : new SenderPressure();
      const task = this.tasks.get(plan.id) as BoltTask | undefined;
      if (task) return new Target(plan, task, new LocalLane(task, inCycle, pressure), null, runtime.board);
      const remote = new RemoteLane(lane, post.peerOf(plan.executor), post, pressure, runtime.tracker.edgeIds);
      return new Target(plan, null, null, remote, runtime.board);
    });
  }
}

function obtain<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as V;
}
