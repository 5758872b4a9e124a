// What a bolt task has that the next plan puts elsewhere, and with which task. Nothing is changed here.

import { messageOf, preview } from '../base/preview.js';
import { Cargo } from '../codec/cargo.js';
import { Crate } from '../codec/crate.js';
import { keyGroupOf } from '../grouping/hash.js';
import { fieldsOf } from '../grouping/key.js';
import { keyHasherOf } from '../grouping/key-hash.js';
import type { Edge } from '../topology/graph.js';
import { heirOf, isKept, NOWHERE, type Plan } from '../topology/plan.js';
import { BoltOut } from './bolt-out.js';
import type { BoltTask } from './bolt-task.js';
import { checkCargo, immovable } from './immovable.js';
import type { StateTable } from './state-table.js';

/** All that goes to one task. */
export interface Consignment {
  readonly keys: unknown[];
  readonly values: unknown[];
  /** Its guests are the held inputs that were found in `values`. */
  readonly cargo: Cargo<BoltOut>;
  /** Held inputs that are not in `state`, oldest first. The new task is given them to execute. */
  readonly inputs: BoltOut[];
}

export class Manifest {
  /** By the id of the task that gets it. */
  readonly consignments = new Map<number, Consignment>();
  /** Held copies of a broadcast, in a task that is removed. Each of the others has its own. */
  readonly needless: BoltOut[] = [];
  /** By the places of the entries in `state`: 1 for those that go. */
  going = new Uint8Array(0);
  readonly isLeaving: boolean;
  private readonly isResized: boolean;

  /** Throws if some of its state cannot move. */
  constructor(
    readonly task: BoltTask,
    private readonly next: Plan,
  ) {
    this.isLeaving = !isKept(next, task.plan);
    const { index } = task.node;
    this.isResized = next.components[index].tasks.length !== task.run.plan.components[index].tasks.length;
    if (task.state !== null) this.sortEntries(task.state);
    const inState = this.claimInputs();
    if (this.isLeaving || this.isResized) this.sortInputs(task.inputs.list().filter((input) => !inState.has(input)));
  }

  /** It need not be made again: it has nothing but scalars, and none of those has changed. */
  get isCurrent(): boolean {
    const { state, inputs } = this.task;
    const isFlat = [...this.consignments.values()].every(({ cargo }) => cargo.isFlat);
    return state?.isTouched === false && isFlat && inputs.size + this.looseInputs === 0;
  }

  /** The held inputs that could be settled where they are, if there is time. */
  get looseInputs(): number {
    return [...this.consignments.values()].reduce((sum, { inputs }) => sum + inputs.length, this.needless.length);
  }

  get bytes(): number {
    return [...this.consignments.values()].reduce((sum, { cargo }) => sum + cargo.bytes, 0);
  }

  /** Throws if the inputs that are still loose cannot move. */
  checkInputs(): void {
    const { task, looseInputs } = this;
    if (task.state !== null && looseInputs > 0) {
      throw immovable(
        task,
        `holds ${looseInputs} inputs outside its state() whose keys would move, and another task would apply them again. ` +
          'Keep what hold() returns in state(), or settle it in tick',
      );
    }
    if ([...this.consignments.values()].some(({ inputs }) => inputs.some((input) => input.hasEmitted)))
      throw immovable(
        task,
        'still holds inputs that it has emitted from, and a new task would emit those tuples again',
      );
    try {
      for (const { inputs } of this.consignments.values()) crateInputs(inputs, new Crate());
    } catch (cause) {
      throw immovable(task, `has changed a tuple that it holds: ${messageOf(cause)}`, cause);
    }
  }

  consignmentFor(taskId: number): Consignment {
    let consignment = this.consignments.get(taskId);
    if (consignment === undefined) {
      consignment = { keys: [], values: [], cargo: this.newCargo(), inputs: [] };
      this.consignments.set(taskId, consignment);
    }
    return consignment;
  }

  private newCargo(): Cargo<BoltOut> {
    return new Cargo((value): value is BoltOut => value instanceof BoltOut && value.task === this.task);
  }

  private sortEntries(state: StateTable<unknown, unknown>): void {
    state.isTouched = false;
    const { task, isLeaving, isResized } = this;
    if (!isResized && !isLeaving) return;
    const ownerOf = isResized ? this.ownerByKey() : () => task.id;
    const going = new Uint8Array(state.size);
    this.going = going;
    let place = -1;
    state.forEach((value, key) => {
      const owner = ownerOf(key);
      place++;
      if (owner === task.id && !isLeaving) return;
      going[place] = 1;
      const { keys, values, cargo } = this.consignmentFor(owner);
      keys.push(key);
      values.push(value);
      checkCargo(task, cargo, key, 'a key in state()');
      checkCargo(task, cargo, value, 'an entry in state()', key);
    });
  }

  /** An input that the entries of two tasks referred to would be settled twice. */
  private claimInputs(): Set<BoltOut> {
    const { task } = this;
    const moving = [...this.consignments.values()].flatMap(({ cargo }) => cargo.guests);
    const staying = this.newCargo();
    if (this.isResized && !this.isLeaving && (moving.length > 0 || task.inputs.size > 0)) {
      let place = 0;
      task.state?.forEach((value, key) => {
        if (this.going[place++] === 0) checkCargo(task, staying, value, 'an entry in state()', key);
      });
    }
    const claimed = new Set(moving);
    if (claimed.size < moving.length || staying.guests.some((input) => claimed.has(input)))
      throw immovable(task, 'keeps one held input in state() under several keys, which would go to different tasks');
    return new Set([...claimed, ...staying.guests]);
  }

  private sortInputs(inputs: readonly BoltOut[]): void {
    const { task, next } = this;
    const isKeyed = next.components[task.node.index].keyGroups !== null;
    const ownerOf = isKeyed ? this.ownerByKey() : null;
    const isRemoved = next.tasks[task.id - 1].executor === NOWHERE;
    for (const input of inputs) {
      const key = input.origin.keyOf?.(input.tuple);
      const owner = ownerOf && key !== undefined ? ownerOf(key) : heirOf(next, task.plan).id;
      if (isRemoved && edgeOf(input).grouping.kind === 'all') this.needless.push(input);
      else if (this.isLeaving || owner !== task.id) this.consignmentFor(owner).inputs.push(input);
    }
  }

  private ownerByKey(): (key: unknown) => number {
    const { task } = this;
    const hashOf = keyHasherOf(task.node);
    const { tasks, keyGroups } = this.next.components[task.node.index];
    const [groupsBefore, groups] = [task.run.plan.components[task.node.index].keyGroups, keyGroups] as Uint16Array[];
    return (key) => {
      const hash = hashOf(key);
      if (hash !== null && groupsBefore[keyGroupOf(hash)] === task.index) return tasks[groups[keyGroupOf(hash)]].id;
      throw immovable(
        task,
        `keeps something under ${preview(key)}, which is not the key of any tuple that it can get. ` +
          'Entries follow their keys only if these are what context.keyOf gives',
      );
    };
  }
}

export function crateInputs(inputs: readonly BoltOut[], crate: Crate): void {
  for (const input of inputs) {
    const edge = edgeOf(input);
    crate.add(edge.stream.schema, fieldsOf(edge, input.tuple));
  }
}

function edgeOf({ task, origin }: BoltOut): Edge {
  return task.run.graph.edges[origin.edge];
}
