import { isRecord } from '../base/is-record.js';
import { suggest } from '../base/nearest.js';
import { invalidOption } from '../base/option-rules.js';
import { preview } from '../base/preview.js';

export interface CallOptions {
  /** From now, queueing included. By default only `messageTimeoutMs` applies, from when the call is started. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

const NAMES = ['timeoutMs', 'signal'];

/** By hand, since it runs for every call. */
export function checkCallOptions(options: unknown): CallOptions {
  if (!isRecord(options) || options instanceof AbortSignal)
    throw invalidOption(`A call's options must be an object, such as { timeoutMs, signal }, not ${preview(options)}`);
  for (const name in options) {
    if (!NAMES.includes(name)) throw invalidOption(`A call has no option ${preview(name)}. ${suggest(name, NAMES)}`);
  }
  const { timeoutMs = Infinity, signal } = options;
  if (typeof timeoutMs !== 'number' || Number.isNaN(timeoutMs))
    throw invalidOption(`A call's timeoutMs must be a number, not ${preview(timeoutMs)}`);
  if (signal !== undefined && typeof Object(signal).addEventListener !== 'function')
    throw invalidOption(`A call's signal must be an AbortSignal, not ${preview(signal)}`);
  return options;
}
