import { textLogger } from '../../src/base/text-logger.js';
import { Coordinator } from '../../src/control/coordinator.js';
import { Epochs } from '../../src/control/epochs.js';
import { unfinishedWork } from '../../src/control/leftovers.js';
import { prepareRun } from '../../src/control/prepare.js';
import type { Run } from '../../src/task/runtime.js';
import { VirtualClock } from '../../src/testing/virtual-clock.js';
import { VirtualLoop } from '../../src/testing/virtual-loop.js';
import type { Dice } from './dice.js';
import { SimulatedCrew } from './simulated-crew.js';
import { Thread } from './thread.js';

/** The engine takes a time of 0 to mean none. */
const START_MS = 1000;
/** Longer than any timeout, backoff or stall of a simulation. */
const LONGEST_LULL_MS = 60_000;
const MOST_TURNS_IN_LULL = 200_000;

/** Asked from a promise's callback, Node runs every other one first. A turn of its event loop would cost far more. */
const promisesSettled = () => new Promise((resolve) => process.nextTick(resolve));

/** A run of the real engine over real rings, with every thread and socket simulated. */
export class World {
  readonly clock = new VirtualClock(START_MS);
  readonly loop = new VirtualLoop(this.clock);
  readonly host: Thread;
  readonly crew = new SimulatedCrew(this);
  /** The thread that is carrying out a command, and so the one that a task is opening on. */
  commanded!: Thread;
  /** Hears each tuple as it sets out. */
  onEmit: Run['onEmit'];
  /** Hears an order as it is given, as it reaches its executor, and as that answers. */
  onOrder = (_name: string, _executor: number) => {};
  coordinator!: Coordinator;
  private progress = { atMs: START_MS, turns: 0 };

  constructor(readonly dice: Dice) {
    this.host = this.createThread();
  }

  createThread(): Thread {
    return new Thread(this.clock, this.dice.split(), this.dice.pick([0.01, 0.1, 1]));
  }

  get run(): Run {
    return this.coordinator.run;
  }

  /** Components call it when a tuple moves. Without it, the run is taken to be stuck. */
  noteProgress(): void {
    this.progress = { atMs: this.clock.now(), turns: 0 };
  }

  /** Returns the error that the run ended with, or null. Throws if it does not end. */
  async play(topology, { cores = 8, ...options }, onStarted = () => {}) {
    const { run, hooks } = prepareRun(topology, { logger: textLogger('silent'), ...options });
    // A seed must play alike on every machine.
    const settings = { ...run.settings, cores, given: { ...run.settings.given, cores } };
    this.crew.epochs = new Epochs({ ...run, settings, onEmit: this.onEmit });
    this.coordinator = new Coordinator(this.crew.epochs.current, this.crew, this.host, hooks);
    let outcome: { error } | undefined;
    this.coordinator
      .start()
      .then(onStarted)
      .then(() => this.coordinator.done)
      .then(
        () => (outcome = { error: null }),
        (error) => (outcome = { error }),
      );
    try {
      for (await this.loop.rest(); outcome === undefined; await promisesSettled()) this.turn();
    } finally {
      await this.crew.close();
    }
    return outcome.error;
  }

  private turn(): void {
    this.loop.wakeReady();
    const sleeper = this.crew.members.findIndex((member) => member.checkMissedWakeUp());
    if (sleeper >= 0) this.giveUp(`Missed wake-up: executor ${sleeper} is parked with work to do`);
    if (this.clock.nextAtMs > this.progress.atMs + LONGEST_LULL_MS) this.giveUp('Deadlock: no tuple moves');
    if (++this.progress.turns > MOST_TURNS_IN_LULL) this.giveUp('Livelock: executors turn, and no tuple moves');
    this.clock.fireNext();
  }

  private giveUp(why: string): never {
    throw new Error([`${why}, at ${this.clock.now()} ms`, ...unfinishedWork(this.run)].join('\n- '));
  }
}
