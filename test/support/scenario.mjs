// What scenarios are made of. Every thread loads this, so it is plain JavaScript.

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Topology } from 'waterspout';

export { sleep };

const POLL_MS = 2;

/** A module's default export. `params.scenario` names the builder, which gets `(topology, params)`. */
export function scenarios(moduleUrl, builders) {
  return (params) => {
    const topology = new Topology(params.scenario, moduleUrl);
    builders[params.scenario](topology, params);
    return topology;
  };
}

export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

/** Tells the test, wherever the task runs. */
export function note(context, event, value) {
  context.log.info({ value }, event);
}

/** Notes what `action` throws, or null. */
export function noteThrow(context, event, action) {
  try {
    action();
    note(context, event, null);
  } catch ({ code, message }) {
    note(context, event, { code, message });
  }
}

export function raise(message) {
  throw new Error(message);
}

/** A gate is a file, which the test makes with `run.open`. */
export function isOpen({ params }, gate) {
  return existsSync(join(params.folder, gate));
}

export async function opened(context, gate) {
  while (!isOpen(context, gate) && !context.signal.aborted) await sleep(POLL_MS);
}

/** True once in a run, however often the task is replaced. */
export function isFirstTime(context, gate) {
  if (isOpen(context, gate)) return false;
  writeFileSync(join(context.params.folder, gate), '');
  return true;
}

/** Holds up the thread, and leaves the core to others. */
export function block(durationMs) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);
}

export function blockUntil(context, gate) {
  while (!isOpen(context, gate)) block(POLL_MS);
}

/** A spout's `ack` and `fail`, which note what they hear. */
export function outcomes(context) {
  return {
    ack: (id) => note(context, 'ack', id),
    fail: (id, failure) => note(context, 'fail', { id, ...failure }),
  };
}

/**
 * A spout that emits `{ n }` with the id `n`, from 0 to below `count`, and then ends if it `ends`.
 * `emit` replaces the way it emits, and `methods` its other methods.
 */
export function numbers(
  count,
  { emit = (out, n) => out.emit({ n }, n), methods = outcomes, ends = true, ...rest } = {},
) {
  return {
    output: { n: 'number' },
    ...rest,
    open(context) {
      let next = 0;
      return {
        nextTuple(out) {
          if (next < count) return emit(out, next++, context);
          if (ends) out.end();
        },
        ...methods(context),
      };
    },
  };
}

/** Options for `numbers`. */
export const untracked = { emit: (out, n) => out.emit({ n }, null) };
export const unheard = { methods: () => ({}) };

/** A bolt that is only an `execute`, which also gets the context. It can emit `{ n }`. */
export function each(input, execute, definition) {
  return bolt(input, (context) => ({ execute: (tuple, out) => execute(tuple, out, context) }), definition);
}

export function bolt(input, open, definition) {
  return { inputs: [input].flat(), output: { n: 'number' }, ...definition, open };
}

export function relay(input, definition) {
  return each(input, (tuple, out) => out.emit(tuple), definition);
}

/** Notes the `n` of each tuple as "got". */
export function sink(input, definition) {
  return each(input, ({ n }, _out, context) => note(context, 'got', n), definition);
}
