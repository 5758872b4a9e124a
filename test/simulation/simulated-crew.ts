import type { Crew, MemberEvents } from '../../src/control/crew.js';
import type { Epochs } from '../../src/control/epochs.js';
import { createLink, type LinkEnd } from '../../src/link/ring-link.js';
import type { Run } from '../../src/task/runtime.js';
import { Cable } from './cable.js';
import { SimulatedMember } from './simulated-member.js';
import type { World } from './world.js';

/** Executors of one worker get rings between them, and all others a cable. */
export class SimulatedCrew implements Crew {
  epochs!: Epochs<Run>;
  /** The latest life of each executor. */
  readonly members: SimulatedMember[] = [];
  /** The latest between each pair. */
  private readonly cablesByPair = new Map<string, Cable>();
  private readonly processes: number[] = [];
  private readonly everyCable: Cable[] = [];

  constructor(private readonly world: World) {}

  get cables(): Cable[] {
    return [...this.cablesByPair.values()];
  }

  async prepare(next: Run): Promise<void> {
    this.epochs.next = next;
  }

  adopt({ plan }: Run): void {
    this.epochs.settle(plan.epoch);
    for (const [pair, cable] of this.cablesByPair)
      if (!cable.executors.every((executor) => plan.staffed.includes(executor))) this.cablesByPair.delete(pair);
  }

  launch(executor: number, ends: ReadonlyMap<number, LinkEnd>, events: MemberEvents): SimulatedMember {
    this.members[executor] = new SimulatedMember(this.world, executor, ends, events);
    this.processes[executor] = this.workerOf(executor);
    return this.members[executor];
  }

  link(first: number, second: number): [LinkEnd, LinkEnd] {
    const { run, dice } = this.world;
    if (this.workerOf(first) === this.workerOf(second)) return createLink(run.settings.ringBytes);
    const cable = new Cable(this.world, [first, second]);
    // It is used at once, and connects later.
    cable.stall(dice.duration(0.1, 50));
    this.cablesByPair.set([first, second].sort().join(), cable);
    this.everyCable.push(cable);
    return cable.ends;
  }

  /** The coordinator hears of it after `unnoticedMs`, unless a death has replaced the cable by then. */
  break(cable: Cable, unnoticedMs: number): void {
    if (cable.isCut) return;
    cable.cut();
    const { host, coordinator } = this.world;
    const notice = () =>
      this.cables.includes(cable) && coordinator.linkBroke(...cable.executors, 'the simulation cut it');
    if (unnoticedMs > 0) host.after(unnoticedMs, notice);
    else host.soon(notice);
  }

  /** Unlike a thread, a process takes with it what it has sent and the network has not delivered. */
  killProcessOf(victim: number): void {
    const isAlive = (executor) => !this.members[executor].thread.isDead;
    if (!isAlive(victim)) return;
    const process = this.processes[victim];
    const isLost = (executor) => isAlive(executor) && this.processes[executor] === process;
    for (const cable of this.cables) if (cable.executors.some(isLost)) cable.cut();
    for (const [executor, member] of this.members.entries()) if (isLost(executor)) member.kill();
  }

  async close(): Promise<void> {
    for (const member of this.members) await member.dismiss();
    for (const cable of this.everyCable) cable.close();
  }

  private workerOf(executor: number): number {
    return this.epochs.of(executor).plan.executors[executor].process;
  }
}
