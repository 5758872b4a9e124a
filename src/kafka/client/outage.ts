import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../index.js';
import { isRetriable, KafkaError } from './errors.js';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

/** A run of failures of one activity: how long to pause after each, and when to give up. */
export class Outage {
  private failures = 0;
  private since = 0;
  private warnedOf = '';

  constructor(
    private readonly context: Context,
    private readonly limitMs: number,
  ) {}

  /** 0 if there is none. */
  get durationMs(): number {
    return this.failures === 0 ? 0 : performance.now() - this.since;
  }

  end(): void {
    if (this.failures > 0) this.context.log.info({ failures: this.failures }, 'Kafka answers again');
    this.failures = 0;
    this.warnedOf = '';
  }

  /** Resolves when it is time to try again. Rejects if that is no use, or if the task is stopping. */
  async endure(error: unknown): Promise<void> {
    const { context, limitMs } = this;
    context.signal.throwIfAborted();
    if (!isRetriable(error)) throw error;
    if (this.durationMs >= limitMs) throw givenUp(error, limitMs);
    await this.pause(error);
  }

  /** Rejects only if the task is stopping. */
  async pause(error: KafkaError): Promise<void> {
    const { context } = this;
    if (this.failures === 0) this.since = performance.now();
    if (error.code !== this.warnedOf) context.log.warn({ code: error.code }, `${error.message}. Trying again`);
    this.warnedOf = error.code;
    context.counter('kafka_retries').add();
    await pause(Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.failures++), context.signal);
  }
}

export function givenUp({ code, message }: KafkaError, limitMs: number): KafkaError {
  return new KafkaError(code, `${message}. Gave up after ${limitMs} ms`);
}

/** Rejects if the signal is aborted. Many may wait on one signal, so none leaves a listener on it. */
export async function pause(durationMs: number, signal: AbortSignal): Promise<void> {
  await sleep(durationMs, undefined, { ref: false });
  signal.throwIfAborted();
}
