import { keyReaderOf } from '../grouping/key.js';
import type { BoltTask } from '../task/bolt-task.js';
import type { BoltCode, Origin, Route } from '../task/route.js';
import type { Run, Runtime } from '../task/runtime.js';
import type { BoltNode, ComponentNode, Edge, StreamNode } from '../topology/graph.js';
import type { TaskPlan } from '../topology/plan.js';
import { compileBolt, compileFeed } from './bolt-code.js';
import { type CodeBook, routedStreams } from './code-book.js';
import { compileRoute } from './emit-code.js';
import { laneOf, taskOfLane } from './frame-layout.js';
import { type FeedFrames, Inbound } from './inbound.js';
import { LocalLane } from './local-lane.js';
import type { Peer } from './peer.js';
import type { Addresses, Post } from './post.js';
import { Congestion, CyclePressure, SenderPressure } from './pressure.js';
import { RemoteLane } from './remote-lane.js';
import { Target } from './target.js';

const STAGES_PER_STACK = 256;

/** One executor's lanes and generated code, for one epoch. */
export class Router implements Addresses {
  /** By their ids, which every executor works out alike. */
  private readonly origins: Origin[] = [];
  private readonly originsByEdge: Origin[][];
  private readonly tasks: Map<number, BoltTask>;
  private readonly routes = new Map<StreamNode, Route>();
  /** By lane. */
  private readonly targets = new Map<number, Target>();
  private readonly codes = new Map<BoltNode, BoltCode>();
  private readonly feeds = new Map<BoltNode, FeedFrames>();
  private readonly congestions = new Map<number, Congestion>();

  constructor(
    private readonly runtime: Runtime,
    private readonly run: Run,
    private readonly post: Post,
    private readonly book: CodeBook,
    bolts: readonly BoltTask[],
  ) {
    const { graph } = run;
    this.tasks = new Map(bolts.map((task) => [task.id, task]));
    this.originsByEdge = graph.edges.map((edge) => this.makeOrigins(edge));
    // Downstream first, since an emit has the calls that it makes compiled in.
    const spouts = graph.components.filter((node) => node.kind === 'spout');
    for (const node of [...graph.stages.flat().reverse(), ...spouts]) this.wire(node);
  }

  /** Puts it in force. Nothing may be on its way by an earlier one. */
  enact(): void {
    this.post.readdress(this);
    this.book.enact(this.routes);
    for (const task of this.tasks.values()) task.code = this.codes.get(task.node) as BoltCode;
  }

  /** For an input that has not come by a lane. Its sender may be no more. */
  originOf(edgeId: number, sender: number): Origin {
    const edge = this.run.graph.edges[edgeId];
    return this.originsByEdge[edgeId].find(({ source }) => source.task === sender) ?? makeOrigin(edge, sender, -1);
  }

  remoteLane(lane: number): RemoteLane {
    return this.targets.get(lane)?.remote as RemoteLane;
  }

  newInbound(lane: number): Inbound {
    const task = this.tasks.get(taskOfLane(lane)) as BoltTask;
    const feed = this.feeds.getOrInsertComputed(task.node, () => compileFeed(task.node, task.code));
    return new Inbound(task, lane, this.origins, feed);
  }

  congestion(stage: number): Congestion {
    return this.congestions.getOrInsertComputed(stage, () => {
      const tasks = this.run.graph.stages[stage].flatMap((bolt) => this.tasksOf(bolt));
      return new Congestion(stage, tasks, this.post);
    });
  }

  /** Another executor has died, and `peer` is the one that will replace it. */
  relink(peer: Peer): void {
    const { executor } = peer;
    for (const { plan, remote } of this.targets.values()) if (plan.executor === executor) remote?.restart(peer);
    for (const congestion of this.congestions.values()) {
      congestion.hear(executor, false);
      congestion.announce();
    }
  }

  private plansOf(node: ComponentNode): readonly TaskPlan[] {
    return this.run.plan.components[node.index].tasks;
  }

  private tasksOf(node: BoltNode): BoltTask[] {
    return this.plansOf(node).flatMap(({ id }) => this.tasks.get(id) ?? []);
  }

  private makeOrigins(edge: Edge): Origin[] {
    return this.plansOf(edge.stream.component).map((task) => {
      const origin = makeOrigin(edge, task.id, this.origins.length);
      this.origins.push(origin);
      return origin;
    });
  }

  private wire(node: ComponentNode): void {
    const { book, runtime, run } = this;
    if (!this.plansOf(node).some((task) => task.executor === runtime.executor)) return;
    for (const stream of routedStreams(node)) {
      const route = this.routeOf(stream);
      this.routes.set(stream, route);
      book.offer(route);
    }
    if (node.kind === 'bolt') this.codes.set(node, compileBolt(node, book.outOf(node), run.board, runtime));
  }

  private routeOf(stream: StreamNode): Route {
    const { runtime, post } = this;
    const wirings = stream.edges.map((edge) => ({
      edge,
      targets: this.plansOf(edge.to).map((plan) => this.targetOf(plan, edge)),
      origins: this.originsByEdge[edge.id],
      accept: mayCall(edge) ? (this.codes.get(edge.to)?.accept ?? null) : null,
    }));
    const spreadHost = {
      now: () => runtime.clock.now(),
      exchange() {
        post.flush();
        post.catchUp();
      },
    };
    return compileRoute(stream, wirings, { run: this.run, executor: runtime.executor, spreadHost });
  }

  /** Edges to one task share a lane, which keeps the order between two tasks across streams. */
  private targetOf(plan: TaskPlan, { inCycle, to }: Edge): Target {
    const { runtime, post } = this;
    const { board } = this.run;
    const lane = laneOf(plan.id, inCycle);
    return this.targets.getOrInsertComputed(lane, () => {
      const pressure = inCycle ? new CyclePressure(this.congestion(to.stage)) : new SenderPressure();
      const task = this.tasks.get(plan.id);
      if (task) return new Target(plan, task, new LocalLane(task, inCycle, pressure), null, board);
      const remote = new RemoteLane(lane, post.peerOf(plan.executor), post, pressure, runtime.tracker.edgeIds);
      return new Target(plan, null, null, remote, board);
    });
  }
}

function makeOrigin(edge: Edge, sender: number, id: number): Origin {
  const { component, name } = edge.stream;
  const source = Object.freeze({ component: component.id, stream: name, task: sender });
  return { id, edge: edge.id, source, keyOf: keyReaderOf(edge) };
}

/** A call within a cycle could recurse, and a long chain of calls overflow the stack. So such tuples always queue. */
function mayCall({ inCycle, stream: { component: from }, to }: Edge): boolean {
  const stretchOf = ({ stage }: BoltNode) => Math.floor(stage / STAGES_PER_STACK);
  return !inCycle && (from.kind === 'spout' || stretchOf(from) === stretchOf(to));
}
