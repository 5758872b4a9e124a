import type { Message } from '../wire/serializer.js';
import { type Outlets, wantsTasks } from './outlets.js';

const LONGEST_WAIT_MS = 5;
const MOST_BYTES = 16 * 1024;
/** With `taskIds: false`, a child has between one and two times this many answers in hand. */
const ANSWERS_AHEAD = 64;

interface Asker {
  answer(tasks: readonly number[]): void;
  /** It must call `take`. */
  overdue(): void;
}

/**
 * Emits that have been answered and are still to be made. A child that waits for each answer sends one emit at a time.
 * Making them together, when it says something else, spares each a duty cycle and the waking of its receiver.
 */
export class EarlyAnswers {
  private emits: Message[] = [];
  private bytes = 0;
  private answersInHand = 0;
  private readonly timer = setTimeout(() => this.asker.overdue(), LONGEST_WAIT_MS);

  constructor(
    private readonly outlets: Outlets,
    private readonly givesTaskIds: boolean,
    private readonly asker: Asker,
  ) {}

  /** Returns false if the emit must be made now. */
  accept(emit: Message): boolean {
    if (!wantsTasks(emit)) return false;
    if (this.givesTaskIds) {
      const tasks = this.outlets.tasksOf(emit);
      if (tasks === undefined) return false;
      this.asker.answer(tasks);
    } else if (--this.answersInHand < ANSWERS_AHEAD) {
      for (; this.answersInHand < 2 * ANSWERS_AHEAD; this.answersInHand++) this.asker.answer([]);
    }
    if (this.emits.push({ ...emit, need_task_ids: false }) === 1) this.timer.refresh();
    return true;
  }

  /** This much more has been read from the child. */
  afterReading(bytes: number): void {
    if (this.emits.length > 0) this.bytes += bytes;
    if (this.bytes >= MOST_BYTES) this.asker.overdue();
  }

  take(): readonly Message[] {
    const { emits } = this;
    this.emits = [];
    this.bytes = 0;
    return emits;
  }
}
