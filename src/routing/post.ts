import type { Fault } from '../ack/fault.js';
import { NOTICE_WORDS, Notice } from '../ack/notice.js';
import type { Courier, TreeAddress } from '../ack/tracker.js';
import { messageOf } from '../base/preview.js';
import type { Memory } from '../codec/batch-layout.js';
import type { FrameHandler, FrameReceiver, Link } from '../link/link.js';
import type { Runtime } from '../task/runtime.js';
import { asksForGrant, laneOfTag } from './frame-layout.js';
import type { Frame, Inbound } from './inbound.js';
import { NOTICES, Peer, readFault } from './peer.js';
import type { Congestion } from './pressure.js';
import type { LaneHost, RemoteLane } from './remote-lane.js';

/** Where what arrives from other executors goes. */
export interface Addresses {
  remoteLane(lane: number): RemoteLane;
  newInbound(lane: number): Inbound;
  congestion(stage: number): Congestion;
}

interface Connection {
  readonly peer: Peer;
  readonly onData: FrameHandler;
  readonly onControl: FrameHandler;
}

const ignore: FrameHandler = () => {};

/** All of an executor's traffic with the others: sends what is staged, and hands on what arrives. */
export class Post implements Courier, LaneHost {
  private addresses!: Addresses;
  /** By executor, with those that a rebalance is bringing. */
  private readonly peers: Peer[] = [];
  /** By executor and lane. */
  private readonly inbounds: Inbound[][] = [];
  private connections: Connection[] = [];
  private staged: RemoteLane[] = [];
  /** The frames that are still in their link's memory. */
  private lent: Frame[] = [];

  constructor(private readonly runtime: Runtime) {}

  /** Nothing waits to leave. */
  get isEmpty(): boolean {
    return this.staged.length === 0 && this.connections.every(({ peer }) => peer.isEmpty);
  }

  get tally(): { sent: number; received: number } {
    const sum = (count: 'sent' | 'received') => this.connections.reduce((total, { peer }) => total + peer[count], 0);
    return { sent: sum('sent'), received: sum('received') };
  }

  peerOf(executor: number): Peer {
    return this.peers[executor];
  }

  /** Before anything is polled, and then for each epoch. */
  readdress(addresses: Addresses): void {
    this.addresses = addresses;
    for (const inbounds of this.inbounds) inbounds?.splice(0);
  }

  /** Lanes can be made for it, but it is neither polled nor told anything until `keepOnly` lists it. */
  introduce(executor: number, link: Link): Peer {
    this.peers[executor]?.link.close();
    this.peers[executor] = new Peer(
      executor,
      link,
      () => this.runtime.wake(),
      (error) => this.breakLink(executor, error),
    );
    return this.peers[executor];
  }

  /** Connects to those that have been introduced, and closes the links to all others. */
  keepOnly(executors: readonly number[]): void {
    this.connections = this.connections.filter(({ peer }) => executors.includes(peer.executor));
    this.peers.forEach((peer, executor) => {
      if (!executors.includes(executor)) {
        peer.link.close();
        delete this.peers[executor];
      } else if (!this.connections.some((connection) => connection.peer === peer)) this.listenTo(peer);
    });
  }

  /** Replaces any link that there was. Frames that have come by that one are still consumed, and first. */
  connect(executor: number, link: Link): Peer {
    const peer = this.introduce(executor, link);
    this.listenTo(peer);
    return peer;
  }

  private listenTo(peer: Peer): void {
    const { executor, link } = peer;
    this.inbounds[executor] ??= [];
    const inbounds = this.inbounds[executor];
    const onData: FrameHandler = (tag, memory, offset, byteLength) => {
      const lane = laneOfTag(tag);
      inbounds[lane] ??= this.addresses.newInbound(lane);
      const frame = inbounds[lane].push(peer, memory, offset, byteLength, asksForGrant(tag));
      if (memory === link.data.receiver.lent) this.lent.push(frame);
      peer.received++;
    };
    const onControl: FrameHandler = (tag, memory, offset, byteLength) => {
      if (tag === NOTICES) this.readNotices(executor, memory, offset, offset + byteLength);
      else this.runtime.tracker.receiveFault(...readFault(memory, offset, byteLength));
      peer.received++;
    };
    this.connections = [
      ...this.connections.filter((other) => other.peer.executor !== executor),
      { peer, onData, onControl },
    ];
  }

  notify(executor: number, kind: Notice, a: number, b: number, c: number, d: number, e: number): void {
    this.peers[executor].notify(kind, a, b, c, d, e);
  }

  broadcast(kind: Notice, a: number, b: number, c: number): void {
    for (const { peer } of this.connections) peer.notify(kind, a, b, c, 0, 0);
  }

  sendFault(executor: number, tree: TreeAddress, fault: Fault): void {
    this.peers[executor].sendFault(tree, fault);
  }

  stage(lane: RemoteLane): void {
    lane.isStaged = true;
    this.staged.push(lane);
    this.runtime.wake();
  }

  /** `pollControl` for the middle of a duty cycle. It runs none of the user's code, so an emit may call it. */
  catchUp(): void {
    for (const { peer } of this.connections) {
      peer.flush();
      peer.link.fetch();
    }
    this.pollControl();
  }

  /** True if anything arrived. */
  pollControl(): boolean {
    let arrived = false;
    for (const { peer, onControl } of this.connections) {
      const { receiver } = peer.link.control;
      if (!tryPoll(peer, receiver, onControl)) continue;
      receiver.release();
      arrived = true;
    }
    if (arrived) this.runtime.wake();
    return arrived;
  }

  /** Queues the frames that have arrived, where they lie. `releaseData` must follow. */
  pollData(): boolean {
    let arrived = false;
    for (const { peer, onData } of this.connections)
      arrived = tryPoll(peer, peer.link.data.receiver, onData) || arrived;
    return arrived;
  }

  /** Empties the links whatever the tasks have taken, so that one stuck task holds up no other. */
  releaseData(): void {
    for (const frame of this.lent) frame.inbound.keep(frame);
    this.lent = [];
    for (const { peer } of this.connections) peer.link.data.receiver.release();
  }

  /** Sends what the lanes have staged, and all else. */
  flush(): void {
    if (this.staged.length > 0) {
      this.staged = this.staged.filter((lane) => {
        lane.flush();
        lane.isStaged = !lane.isEmpty;
        return lane.isStaged;
      });
    }
    this.flushSealed();
  }

  /** Sends the notices and the frames that are complete. */
  flushSealed(): void {
    for (const { peer } of this.connections) peer.flush();
  }

  close(): void {
    for (const peer of this.peers) peer?.link.close();
  }

  /** Drops all else that comes by the link, until the coordinator has replaced it and failed the trees. */
  private breakLink(executor: number, error: unknown): void {
    const { plan, executor: own } = this.runtime;
    // Nothing lies between the threads of one process, so there the fault is in their own memory or code.
    if (plan.executors[executor].process === plan.executors[own].process) throw error;
    if (this.connections.some(({ peer, onData }) => peer.executor === executor && onData === ignore)) return;
    this.connections = this.connections.map((connection) =>
      connection.peer.executor === executor ? { peer: connection.peer, onData: ignore, onControl: ignore } : connection,
    );
    const reason = `a frame was damaged (${messageOf(error)})`;
    this.runtime.report({ type: 'damaged', between: [own, executor], reason });
  }

  private readNotices(executor: number, { view }: Memory, start: number, end: number): void {
    const { tracker, now } = this.runtime;
    for (let at = start; at < end; at += NOTICE_WORDS * 4) {
      const kind = view.getInt32(at, true);
      const a = view.getInt32(at + 4, true);
      const b = view.getInt32(at + 8, true);
      const c = view.getInt32(at + 12, true);
      const d = view.getInt32(at + 16, true);
      if (kind === Notice.ack) tracker.ack(a, b, c, d, view.getInt32(at + 20, true));
      else if (kind === Notice.grant) this.addresses.remoteLane(a).grant(b, c, d === 1, now);
      else if (kind === Notice.congestion) this.addresses.congestion(a).hear(executor, b === 1);
      else tracker.receive(kind, a, b, c, d);
    }
  }
}

/** True if anything arrived, sound or not. */
function tryPoll(peer: Peer, receiver: FrameReceiver, handler: FrameHandler): boolean {
  try {
    return receiver.poll(handler);
  } catch (error) {
    peer.onDamage(error);
    return true;
  }
}
