import type { Abilities, Settling, Tally } from '../executor/commands.js';
import type { Roster } from './roster.js';

/** Between waves, while the only thing left is a frame that a slow link has not delivered. */
const AWAIT_FRAMES_MS = 2;

/**
 * The way from the last tuple to the point where tasks can close: a last tick, and `finish` stage by stage.
 * A death interrupts it, and it is then run again from the start.
 */
export class Drain {
  /** Some `finish` has been ordered, so nothing can be done over. */
  hasFinished = false;

  constructor(
    private readonly roster: Roster,
    private readonly stages: number,
    private readonly abilities: Abilities,
    /** The run is going to fail, so no `finish` may pass off part of the input as the whole. */
    private readonly isFailing: () => boolean,
    private readonly sleep: (delayMs: number) => Promise<void>,
  ) {}

  async run(): Promise<void> {
    await this.tickUntilDone();
    for (let stage = 0; stage < this.stages && !this.isFailing(); stage++) {
      if (this.abilities.finish.includes(stage)) await this.prepareFinish(stage);
      else if (this.hasFinished && this.abilities.tick.includes(stage)) await this.tickAfterUpstream(stage);
      if (!this.isFailing()) await this.finish(stage);
    }
    const heldBefore = this.isFailing() ? 0 : this.stages;
    await this.settle({ heldBefore });
    await this.settle({ heldBefore, sealsSpouts: true });
  }

  /** A tick can fail what it held, and the replays then need another. */
  private async tickUntilDone(): Promise<void> {
    let emits = await this.settle({});
    for (let round = 0, before = -1; emits !== before && this.abilities.tick.length > 0; round++) {
      before = emits;
      for (const stage of this.abilities.tick) {
        await this.roster.ask((member) => member.tick(stage, round > 0));
        emits = await this.settle({});
      }
    }
  }

  private async prepareFinish(stage: number): Promise<void> {
    if (!this.hasFinished) {
      // Until now, what fails while it is held upstream can still be replayed.
      await this.settle({ heldBefore: stage });
      if (this.isFailing()) return;
      this.hasFinished = true;
    }
    await this.tickAfterUpstream(stage);
  }

  private async tickAfterUpstream(stage: number): Promise<void> {
    await this.settle({ heldBefore: stage });
    await this.settle({ heldBefore: stage, sealsBefore: stage });
    if (!this.abilities.tick.includes(stage)) return;
    await this.roster.ask((member) => member.tick(stage, true));
    await this.settle({ heldBefore: stage });
  }

  private async finish(stage: number): Promise<void> {
    await this.roster.ask((member) => member.finish(stage));
  }

  /**
   * Waits until nothing is queued, running or on its way anywhere, and returns how much the spouts have emitted.
   * Executors answer at different moments, so one wave can miss a frame. Two waves with equal counts cannot.
   */
  private async settle(progress: Partial<Settling>): Promise<number> {
    const { hasFinished } = this;
    const settling = { heldBefore: 0, sealsBefore: 0, sealsSpouts: hasFinished, hasFinished, ...progress };
    for (let before: Tally | null = null; ; ) {
      const tallies = await this.roster.ask((member) => member.settle(settling));
      const total = (count: keyof Tally) => tallies.reduce((sum, tally) => sum + tally[count], 0);
      const now = { sent: total('sent'), received: total('received'), spoutEmits: total('spoutEmits') };
      const isStill = before?.sent === now.sent && before.received === now.received;
      if (now.sent === now.received && (tallies.length === 1 || isStill)) return now.spoutEmits;
      if (isStill) await this.sleep(AWAIT_FRAMES_MS);
      before = now;
    }
  }
}
