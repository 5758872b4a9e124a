import { describe, test } from 'vitest';
import { Run } from './run.js';

/** `threads` is how many executors a placement has beside the host. */
export const placements = [
  { name: 'on the host', threads: 0, options: { threads: 0 } },
  { name: 'on one thread', threads: 1, options: { threads: 1 } },
  { name: 'on two threads', threads: 2, options: { threads: 2 } },
  { name: 'on three threads with the smallest rings', threads: 3, options: { threads: 3, ringBytes: 4096 } },
  { name: 'in two worker processes', threads: 2, options: { workers: 2, threads: 1 } },
];

/**
 * Ways to declare a test of the scenarios in one module (see `scenario.mjs`). A body that runs in several placements
 * must not share memory with its tasks: it reads their notes, and steers them with params and gates.
 */
export function testsOf(build) {
  const among = (chosen) => (title, body) =>
    describe(title, () => {
      for (const placement of chosen) {
        test.concurrent(placement.name, ({ onTestFinished }) => body(starters(build, placement, onTestFinished)));
      }
    });
  return {
    everywhere: among(placements),
    /** For tasks that block or die. */
    offHost: among(placements.filter(({ threads }) => threads > 0)),
    /** For tasks that share memory. */
    inOneProcess: among(placements.filter(({ options }) => !('workers' in options))),
    /** For a test that is about threads themselves. */
    onThreads: (threads, title, body) =>
      test(title, ({ onTestFinished }) => body(starters(build, { threads, options: { threads } }, onTestFinished))),
  };
}

/** Each takes a scenario's name, and the options of `start`. */
function starters(build, { threads, options: placed }, onTestFinished) {
  const prepare = (scenario, options = {}) => {
    const run = new Run(build, scenario, { ...placed, ...options });
    onTestFinished(() => run.dispose());
    return run;
  };
  const launch = (scenario, options) => prepare(scenario, options).start();
  return {
    threads,
    prepare,
    launch,
    /** Gives the run once it has ended well. */
    async complete(scenario, options) {
      const run = await launch(scenario, options);
      await run.app.done;
      return run;
    },
    /** Gives the run once `start` or `done` has rejected, with that `error`. */
    async failing(scenario, options) {
      const run = prepare(scenario, options);
      run.error = await rejectionOf(run.start().then(() => run.app.done));
      return run;
    },
  };
}

export function rejectionOf(promise) {
  return promise.then(
    () => Promise.reject(new Error('It was expected to reject, and resolved')),
    (error) => error,
  );
}
