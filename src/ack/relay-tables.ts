import type { ComponentNode, Graph } from '../topology/graph.js';
import type { Plan } from '../topology/plan.js';
import type { Fault } from './fault.js';
import { keeperOfRelays, relayOwner } from './owners.js';
import { type PackedRelays, Relays } from './relays.js';
import type { Share } from './share.js';
import type { Tracker } from './tracker.js';

/** The relays that one executor keeps: its own, and those of executors that have gone. */
export class RelayTables {
  readonly own: Relays;
  /** By the executor that they were made on. */
  private readonly tables = new Map<number, Relays>();

  constructor(
    plan: Plan,
    private readonly executor: number,
    private readonly tracker: Tracker,
    private readonly random: () => number,
  ) {
    this.adopt(plan);
    this.own = this.tables.get(executor) as Relays;
  }

  get size(): number {
    return [...this.tables.values()].reduce((sum, { table }) => sum + table.size, 0);
  }

  adopt(plan: Plan): void {
    for (const maker of plan.executors.keys()) {
      if (keeperOfRelays(plan, maker) === this.executor && !this.tables.has(maker))
        this.tables.set(maker, new Relays(relayOwner(maker), this.tracker, this.random));
    }
  }

  dropExpired(isOver: (share: Share) => boolean): void {
    for (const relays of this.tables.values()) relays.dropExpired(isOver);
  }

  failThoseOf(isAffected: (maker: ComponentNode) => boolean, fault: Fault): void {
    for (const relays of this.tables.values()) relays.failThoseOf(isAffected, fault);
  }

  /** Gives up those that have another keeper in `next`. */
  pack(next: Plan): { readonly maker: number; readonly relays: PackedRelays }[] {
    return [...this.tables].flatMap(([maker, relays]) => {
      if (keeperOfRelays(next, maker) === this.executor) return [];
      this.tables.delete(maker);
      return { maker, relays: relays.pack() };
    });
  }

  unpack(maker: number, relays: PackedRelays, graph: Graph): void {
    this.tables.get(maker)?.unpack(relays, graph);
  }
}
