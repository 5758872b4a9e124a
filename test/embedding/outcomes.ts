import { range } from '../support/scenario.mjs';

export const tuplesTo = (count) => range(count).map((n) => ({ n }));

/** 'done', or the code of the error. */
export const outcomeOf = (promise) =>
  promise.then(
    () => 'done',
    (error) => error.code,
  );

/** How many of the promises had each outcome. */
export async function tallyOf(promises) {
  const tally = {};
  for (const outcome of await Promise.all(promises.map(outcomeOf))) tally[outcome] = (tally[outcome] ?? 0) + 1;
  return tally;
}
