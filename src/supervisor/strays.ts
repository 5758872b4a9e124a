import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers';
import { isPromise } from 'node:util/types';

type Schedule = (callback: unknown, ...rest: unknown[]) => unknown;

/**
 * Hands `onStray` each exception and rejection that nothing on this thread handles, with the task whose timer it came
 * from, or 0.
 *
 * A timer's callback runs as the task that set it. AsyncLocalStorage would follow promises too, but entering
 * a store makes an object, and the running task changes with every tuple.
 */
export function watchForStrays(
  running: { task: number },
  onStray: (what: string, task: number, error: unknown) => void,
): void {
  const attribute = (schedule: Schedule): Schedule => {
    const attributing: Schedule = (callback, ...rest) => {
      const { task } = running;
      if (task === 0 || typeof callback !== 'function') return schedule(callback, ...rest);
      return schedule(
        function (this: unknown, ...args: unknown[]) {
          running.task = task;
          const result = callback.apply(this, args);
          running.task = 0;
          if (isPromise(result)) result.catch((error) => onStray('unhandled rejection', task, error));
        },
        ...rest,
      );
    };
    // Such as the symbol that `util.promisify` looks for.
    return Object.defineProperties(attributing, Object.getOwnPropertyDescriptors(schedule));
  };
  for (const name of ['setTimeout', 'setInterval', 'setImmediate'] as const) {
    const attributing = { [name]: attribute(timers[name] as Schedule) };
    Object.assign(globalThis, attributing);
    Object.assign(timers, attributing);
  }
  syncBuiltinESMExports();

  process.on('uncaughtException', (error, origin) => {
    const isRejection = origin === 'unhandledRejection';
    onStray(isRejection ? 'unhandled rejection' : 'uncaught exception', isRejection ? 0 : running.task, error);
  });
}
