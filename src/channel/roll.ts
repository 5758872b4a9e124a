import { WaterspoutError } from '../base/errors.js';
import { invalidOption } from '../base/option-rules.js';
import { loadAddon } from '../link/addon.js';
import type { Presence } from '../link/addon-types.js';
import type { Layout } from './handle.js';

// What a party's byte says. It only rises: a place that has been left is never taken again.
const VACANT = 0;
const PRESENT = 1;
/** A writer has handed over all its tuples, or a reader has finished with all that came. */
export const FINISHED = 2;
export const GAVE_UP = 3;
const THREAD_ENDED = 4;

/** Who has opened a channel and who has left it, in memory that all its threads share. A party is an index into it. */
export class Roll {
  readonly writers: readonly number[];
  readonly readers: readonly number[];
  private readonly states: Uint8Array;

  constructor(private readonly layout: Layout) {
    this.states = new Uint8Array(layout.roll);
    this.writers = [...layout.rings.keys()];
    this.readers = layout.readers.map((_, reader) => layout.rings.length + reader);
  }

  /** Returns the writer's index, which is also that of its ring. */
  takeWriter(): number {
    const writer = this.writers.find((party) => this.tryTake(party));
    if (writer !== undefined) return writer;
    throw invalidOption(
      `The channel has too many writers: it was made for ${this.writers.length}. Raise the option writers`,
    );
  }

  takeReader(reader: number): void {
    if (this.tryTake(this.readers[reader])) return;
    throw invalidOption(
      `The channel's ${this.nameOf(this.readers[reader])} has been opened already. ` +
        'For two consumers, name two readers in the option readers',
    );
  }

  /** The way to leave, which wakes the other parties on those rings. The end of this thread takes it too. */
  presenceOf(party: number, rings: readonly Uint8Array[]): Presence {
    return new (loadAddon().Presence)(this.states, party, rings, THREAD_ENDED);
  }

  haveAllLeft(parties: readonly number[]): boolean {
    return parties.every((party) => Atomics.load(this.states, party) >= FINISHED);
  }

  /** The first of them to have left without finishing. */
  findLost(parties: readonly number[]): number | undefined {
    return parties.find((party) => Atomics.load(this.states, party) > FINISHED);
  }

  /** Throws if one of them has left without finishing. */
  check(parties: readonly number[]): void {
    const party = this.findLost(parties);
    if (party === undefined) return;
    const hasThread = Atomics.load(this.states, party) === GAVE_UP;
    const cause =
      party < this.writers.length
        ? hasThread
          ? 'it was cut short by the death of a reader'
          : 'its thread ended before it had closed'
        : hasThread
          ? 'its handler threw, or it stopped reading'
          : 'its thread ended';
    throw new WaterspoutError('FAILED', `The channel's ${this.nameOf(party)} died: ${cause}`);
  }

  private tryTake(party: number): boolean {
    return Atomics.compareExchange(this.states, party, VACANT, PRESENT) === VACANT;
  }

  private nameOf(party: number): string {
    const { writers, layout } = this;
    if (party < writers.length) return writers.length === 1 ? 'writer' : `writer ${party + 1} of ${writers.length}`;
    return layout.readers.length === 1 ? 'reader' : `reader ${JSON.stringify(layout.readers[party - writers.length])}`;
  }
}
