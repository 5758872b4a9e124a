import { seededRandom } from '../../src/testing/seeded-random.js';

/** Every choice in a simulation is made with these. */
export class Dice {
  readonly random: () => number;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** Both ends are possible. */
  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }

  /** Each order of magnitude is as likely as any other. */
  duration(leastMs: number, mostMs: number): number {
    return leastMs * (mostMs / leastMs) ** this.random();
  }

  several<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }

  /** Dice of their own, so that what one part rolls does not shift the rolls of the others. */
  split(): Dice {
    return new Dice(this.random() * 2 ** 32);
  }
}
