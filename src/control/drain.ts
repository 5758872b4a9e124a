import type { Abilities, Settling } from '../executor/commands.js';
import { type Polling, settle } from './settle.js';

/**
 * The way from the last tuple to the point where tasks can close: a last tick, and `finish` stage by stage.
 * A death interrupts it, and it is then run again from the start.
 */
export class Drain {
  /** Some `finish` has been ordered, so nothing can be done over. */
  hasFinished = false;

  constructor(
    private readonly polling: Polling,
    private readonly stages: number,
    public abilities: Abilities,
    /** The run is going to fail, so no `finish` may pass off part of the input as the whole. */
    private readonly isFailing: () => boolean,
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
        await this.polling.ask((member) => member.tick(stage, round > 0));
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
    await this.polling.ask((member) => member.tick(stage, true));
    await this.settle({ heldBefore: stage });
  }

  private async finish(stage: number): Promise<void> {
    await this.polling.ask((member) => member.finish(stage));
  }

  private settle(progress: Partial<Settling>): Promise<number> {
    const { hasFinished } = this;
    return settle(this.polling, { sealsSpouts: hasFinished, hasFinished, ...progress });
  }
}
