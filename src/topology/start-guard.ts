// Keeps a topology's module from calling `start` when it is only imported for its topology.

import { isMainThread } from 'node:worker_threads';
import type { WaterspoutError } from '../base/errors.js';
import { invalid } from './refusal.js';

// Global, because the module may reach `start` through another copy of this package.
const REFUSE_START: unique symbol = Symbol.for('waterspout.refuseStart');
const thread = globalThis as { [REFUSE_START]?: (() => Error) | undefined };

/** Settles as `load` does, unless the module of that name calls `start` first. */
export async function refusingStart<T>(name: string, load: () => Promise<T>): Promise<T> {
  try {
    return await Promise.race([refuseStart(name), load()]);
  } finally {
    // An executor goes on refusing: a module that calls `start` late would otherwise start threads without end.
    thread[REFUSE_START] = isMainThread ? undefined : () => startedAgain(name);
  }
}

/** Throws if `start` was reached from a module that was only imported for its topology. */
export function assertNotImporting(): void {
  const refusal = thread[REFUSE_START]?.();
  if (refusal) throw refusal;
}

/** Rejects as soon as the module calls `start`, whatever the module then does with the error. */
function refuseStart(name: string): Promise<never> {
  return new Promise((_resolve, reject) => {
    thread[REFUSE_START] = () => {
      const refusal = startedAgain(name);
      ignoreRejectionsWith(refusal);
      reject(refusal);
      return refusal;
    };
  });
}

function startedAgain(name: string): WaterspoutError {
  return invalid(
    `${name} calls start() when it is imported. Every thread imports it to get the topology, and so does ` +
      '`waterspout run`, so each would start the run again. Let this module only export the topology, ' +
      'and call start() from another file or leave that to `waterspout run`. If you bundle, keep the two files apart.',
  );
}

/** A `start` that nobody awaits must not end the thread before the loader's caller has reported the refusal. */
function ignoreRejectionsWith(refusal: Error): void {
  const listener = (reason: unknown): void => {
    if (reason !== refusal) throw reason;
  };
  process.on('unhandledRejection', listener);
  setImmediate(() => process.off('unhandledRejection', listener));
}
