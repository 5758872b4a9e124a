import type { Clock } from '../base/clock.js';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';

/** The time of a test, for components to use in place of `Date.now` and timers. */
export interface TestClock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Resolves when that much virtual time has passed. Like Node's timers, it waits whole milliseconds, at least one. */
  sleep(delayMs: number): Promise<void>;
}

/** A clock that a component can be given before its test starts. It begins at `nowMs`, by default 0. */
export function createClock({ nowMs = 0 }: { nowMs?: number } = {}): TestClock {
  return new VirtualClock(checkMilliseconds(nowMs, "createClock's nowMs"));
}

export function checkMilliseconds(value: number, name: string): number {
  if (Number.isFinite(value) && value >= 0) return value;
  throw new WaterspoutError('INVALID_OPTION', `${name} must be a finite number from 0, not ${preview(value)}`);
}

interface Alarm {
  readonly atMs: number;
  readonly action: () => void;
}

/** Stands still until `fireNext` or `skipTo` moves it. */
export class VirtualClock implements Clock, TestClock {
  /** Calls of `sleep` that will end. */
  sleepers = 0;
  /** The next is last. Those for one moment fire in the order in which they were set. */
  private readonly alarms: Alarm[] = [];

  constructor(private nowMs: number) {}

  /** When the next alarm is due, or Infinity. */
  get nextAtMs(): number {
    return this.alarms.at(-1)?.atMs ?? Infinity;
  }

  // These two are bound, since components take them as plain functions.
  readonly now = (): number => this.nowMs;

  readonly sleep = async (delayMs: number): Promise<void> => {
    checkMilliseconds(delayMs, "sleep's delay");
    this.sleepers++;
    await new Promise<void>((resolve) => this.after(delayMs, resolve));
    this.sleepers--;
  };

  wallMs(): number {
    return Math.floor(this.nowMs);
  }

  after(delayMs: number, action: () => void): () => void {
    return this.at(this.nowMs + Math.max(1, Math.ceil(delayMs)), action);
  }

  soon(action: () => void): void {
    this.at(this.nowMs, action);
  }

  /** Returns the way to cancel. */
  at(atMs: number, action: () => void): () => void {
    if (atMs === Infinity) return () => {};
    const { alarms } = this;
    const alarm = { atMs, action };
    alarms.splice(alarms.findLastIndex((other) => other.atMs > atMs) + 1, 0, alarm);
    return () => {
      const index = alarms.lastIndexOf(alarm);
      if (index >= 0) alarms.splice(index, 1);
    };
  }

  /** There must be an alarm. */
  fireNext(): void {
    const { atMs, action } = this.alarms.pop() as Alarm;
    this.skipTo(atMs);
    action();
  }

  /** No alarm may be due before then. */
  skipTo(atMs: number): void {
    this.nowMs = Math.max(this.nowMs, atMs);
  }
}
