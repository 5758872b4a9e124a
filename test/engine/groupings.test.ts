import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import groupings, { keyOf } from './groupings.mjs';

const { everywhere } = testsOf(groupings);
const ALL = range(240);
const NAMES = ['shuffle', 'localOrShuffle', 'none', 'all', 'global', 'fields', 'partialKey', 'custom'];
const only = (name, senders) => ({ params: { groupings: [name], senders } });

/** For each key, the indexes of the lists that have it. */
function homesOf(lists, keyOfValue = keyOf) {
  const keys = [...new Set(lists.flat().map(keyOfValue))];
  const homes = (key) => range(lists.length).filter((index) => lists[index].some((n) => keyOfValue(n) === key));
  return Object.fromEntries(keys.map((key) => [key, homes(key)]));
}

everywhere('emit returns exactly the tasks that get the tuple', async ({ complete }) => {
  for (const groupings of [NAMES, ['shuffle', 'fields'], ['localOrShuffle'], []]) {
    const run = await complete('grouped', { params: { groupings } });
    const promised = run.values('sent').flatMap(({ n, tasks }) => tasks.map((task) => `${n} to ${task}`));
    const delivered = run.notesOf('got').map(({ value, task }) => `${value} to ${task}`);
    expect(delivered.sort()).toEqual(promised.sort());
    expect(sorted(run.values('ack'))).toEqual(ALL);
  }
});

everywhere('each grouping deals tuples as it says', async ({ complete }) => {
  const run = await complete('grouped', { params: { groupings: NAMES } });
  const got = (name) => run.valuesByTask('got', name);
  for (const name of ['shuffle', 'localOrShuffle', 'none', 'fields', 'partialKey']) {
    expect(sorted(got(name).flat()), name).toEqual(ALL);
  }
  expect(got('shuffle').map(({ length }) => length)).toEqual([60, 60, 60, 60]);
  expect(got('all')).toEqual([ALL, ALL, ALL, ALL]);
  expect(got('global')).toEqual([ALL]);
  expect(run.notesOf('got', 'global')[0].task).toBe(Math.max(...run.notesOf('got', 'all').map(({ task }) => task)) + 1);
  const isChosen = (n, index) => (n % 3 === 0 ? n % 4 === index : n % 3 === 2 && index % 3 === 0);
  expect(got('custom')).toEqual(range(4).map((index) => ALL.filter((n) => isChosen(n, index))));

  const split = homesOf(got('partialKey'));
  expect(split.hot).toHaveLength(2);
  expect(Math.max(...Object.values(split).map(({ length }) => length))).toBe(2);
  expect(Math.max(...got('partialKey').map(({ length }) => length))).toBeLessThan(90);
});

everywhere('a key has one task, from every sender and in every run', async ({ complete }) => {
  const run = await complete('grouped', only('fields', 3));
  const other = await complete('grouped', { ...only('fields', 1), threads: 0, workers: 0 });
  const homes = homesOf(run.valuesByTask('got'));
  expect(new Set(Object.values(homes).map(String))).toEqual(new Set(['0', '1', '2', '3']));
  expect(homes).toEqual(homesOf(other.valuesByTask('got')));
});

everywhere('equal keys meet, whichever input and type of number they come by', async ({ complete }) => {
  const run = await complete('equalKeys');
  const homes = homesOf(run.valuesByTask('got'), String);
  expect(Object.values(homes).map(({ length }) => length)).toEqual(Array(10).fill(1));
  expect(run.valuesByTask('got').length).toBeGreaterThan(1);
});

everywhere('emitDirect reaches the task that it names, from a spout and from a bolt', async ({ complete }) => {
  const run = await complete('direct');
  const got = ['left', 'right', 'last'].flatMap((name) => run.valuesByTask('got', name).map((ns) => ns.join()));
  expect(got).toEqual(['0,4', '1,5', '2,6', '3,7', '0,4', '1,5']);
  expect(sorted(run.values('ack'))).toEqual(range(8));
});

everywhere('an emit that cannot be routed throws, says why, and reaches no subscriber', async ({ complete }) => {
  const run = await complete('misdirected');
  const refusals = {
    'plain emit': /"source".*use emitDirect/,
    'not a subscriber': /"source".*no direct subscriber with the task id 3.*\[ 2 \]/,
    'no task': /no direct subscriber/,
    'not direct': /"other".*no subscriber with directGrouping/,
    'wrong choice': /"choosy".*chose 99/,
    'wrong key': /"choosy" groups by field "n".*not: 'a key'/,
  };
  for (const [event, pattern] of Object.entries(refusals)) {
    expect(run.values(event)).toEqual([{ code: 'INVALID_TUPLE', message: expect.stringMatching(pattern) }]);
  }
  expect(run.values('no component')[0].message).toMatch(/'nobody'.*'source'/);
  expect([...run.values('got'), ...run.values('ack'), ...run.values('fail')]).toEqual([]);
});

everywhere('only local-or-shuffle and none hand over the very objects', async ({ complete }) => {
  const run = await complete('identity');
  for (const name of NAMES) {
    const isSame = name === 'localOrShuffle' || name === 'none';
    expect(new Set(run.values('same', name).flat()), name).toEqual(new Set([isSame]));
  }
});

everywhere('a task knows who it is, and who the others are', async ({ complete, threads }) => {
  const run = await complete('ids', { parallelism: { overridden: 3 }, params: { greeting: 'hello' } });
  const [tasks] = run.values('tasks');
  expect(tasks.map(({ length }) => length)).toEqual([2, Math.max(1, threads), 3]);
  expect(new Set(tasks.flat()).size).toBe(tasks.flat().length);
  expect(run.valuesByTask('open', 'overridden').flat()).toEqual(
    tasks[2].map((taskId, taskIndex) => ({
      component: 'overridden',
      taskId,
      taskIndex,
      parallelism: 3,
      greeting: 'hello',
    })),
  );
});
