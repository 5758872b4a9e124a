// Components that the rebalance scenarios share.

import { isOpen, note } from '../support/scenario.mjs';

export const KEYS = 97;

/** Emits `{ n, key, from }` without end, until the gate "end" opens. A task that replaces it goes on where it was. */
export function endless(definition = {}, methods = () => ({})) {
  return {
    output: { n: 'number', key: 'string', from: 'int32' },
    restartable: true,
    maxSpoutPending: 200,
    ...definition,
    open(context) {
      let n = context.restored ?? 0;
      note(context, 'open', n);
      return {
        nextTuple(out) {
          if (n % 50 === 0 && isOpen(context, 'end')) {
            note(context, 'total', n);
            return out.end();
          }
          out.emit({ n, key: `key ${n % KEYS}`, from: context.taskIndex }, n);
          context.checkpoint(++n);
        },
        close: () => note(context, 'close'),
        ...methods(context, () => n),
      };
    },
  };
}

/** Counts by key in `state`, and notes any tuple that comes out of order. */
export function counter(context) {
  const state = context.state();
  note(context, 'open');
  return {
    execute({ n, key, from }) {
      const entry = state.get(key) ?? { count: 0, last: [] };
      if (entry.last[from] >= n) note(context, 'disorder', { key, n });
      entry.last[from] = n;
      entry.count++;
      state.set(key, entry);
    },
    finish: () =>
      note(
        context,
        'finish',
        [...state].map(([key, { count }]) => [key, count]),
      ),
    close: () => note(context, 'close'),
  };
}

/** Ends the input, and gives what each key must have been counted beside what it was. */
export async function countsOf(run) {
  run.open('end');
  await run.app.done;
  const expected = new Map();
  for (const total of run.values('total')) {
    for (let key = 0; key < Math.min(KEYS, total); key++)
      expected.set(`key ${key}`, (expected.get(`key ${key}`) ?? 0) + Math.ceil((total - key) / KEYS));
  }
  return { expected: [...expected].sort(), actual: run.values('finish', 'count').flat().sort() };
}

/** Waits until a component has executed more. */
export async function flows(run, component) {
  const { executed } = await run.counts(component);
  await run.until(async () => (await run.counts(component)).executed > executed, `"${component}" to go on`);
}
