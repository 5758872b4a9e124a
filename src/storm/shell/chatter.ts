import { isRecord } from '../../base/is-record.js';
import { preview } from '../../base/preview.js';
import type { Context } from '../../index.js';
import { unwrapFloats } from '../wire/numbers.js';
import type { Message } from '../wire/serializer.js';

const LEVELS = ['debug', 'debug', 'info', 'warn', 'error'] as const;
const LOGGED_UNITS_PER_SECOND = 64 * 1024;
const LAST_WORDS_UNITS = 4096;

/** All that a child says beside its tuples: logs, errors, metrics, standard error and stray prints. */
export class Chatter {
  /** The end of what it reported or printed, for the message about its death. */
  lastWords = '';
  private allowance = LOGGED_UNITS_PER_SECOND;
  private allowanceEndMs = 0;
  private leftOut = 0;

  constructor(private readonly context: Context) {}

  /** Returns false if the message is none of its business. */
  take({ command, msg, level, name, params }: Message): boolean {
    if (command === 'log') this.context.log[LEVELS[level as number] ?? 'info']({}, String(msg));
    else if (command === 'error') this.context.log.error({}, this.remember(String(msg).trimEnd(), '\n'));
    else if (command === 'metrics') this.count(name as string, unwrapFloats([params]).values[0]);
    else return false;
    return true;
  }

  stderr(text: string): void {
    const shown = this.ration(this.remember(text, ''));
    if (shown !== '') this.context.log.info({ stream: 'stderr' }, shown);
  }

  stray(text: string): void {
    const shown = this.ration(this.remember(text, '\n'));
    if (shown !== '') this.context.log.warn({ stream: 'stdout' }, `The child printed outside the protocol: ${shown}`);
  }

  /** Says how much was not logged. */
  flush(): void {
    if (this.leftOut > 0)
      this.context.log.warn({}, `${this.leftOut} more characters that the child printed are left out`);
    this.leftOut = 0;
  }

  /** As Storm's CountShellMetric and AssignableShellMetric: nothing or a number counts, and an object sets gauges. */
  private count(name: string, params: unknown): void {
    const { context } = this;
    const amount = typeof params === 'bigint' ? Number(params) : (params ?? 1);
    if (typeof amount === 'number' && amount >= 0 && amount < Infinity) context.counter(name).add(amount);
    else if (isRecord(params) && Object.values(params).every((level) => typeof level === 'number')) {
      for (const [key, level] of Object.entries(params)) context.gauge(name, { key }).set(level as number);
    } else context.log.info({ metric: name }, preview(params));
  }

  private remember(text: string, ending: string): string {
    this.lastWords = (this.lastWords + text.slice(-LAST_WORDS_UNITS) + ending).slice(-LAST_WORDS_UNITS);
    return text;
  }

  private ration(text: string): string {
    const nowMs = performance.now();
    if (nowMs >= this.allowanceEndMs) {
      this.flush();
      [this.allowance, this.allowanceEndMs] = [LOGGED_UNITS_PER_SECOND, nowMs + 1000];
    }
    const shown = text.slice(0, this.allowance);
    this.allowance -= shown.length;
    this.leftOut += text.length - shown.length;
    return shown.trimEnd();
  }
}
