// A fifth of all tuples on one key, and the rest spread evenly over many, into eight tasks.

import assert from 'node:assert/strict';
import { start, Topology } from 'waterspout';
import { fromIterable } from 'waterspout/io';
import { seededRandom } from '../shared/random.js';

export interface SkewParams {
  readonly grouping: 'partialKeyGrouping' | 'fieldsGrouping';
  readonly threads: number;
}

const TASKS = 8;
const KEYS = 10_000;
const TUPLES = 1_000_000;

function* skewed() {
  const random = seededRandom(1);
  for (let tuple = 0; tuple < TUPLES; tuple++) {
    const index = tuple % 5 === 0 ? 0 : 1 + Math.floor(random() * (KEYS - 1));
    yield { key: `key-${index}`, index };
  }
}

/** `seen` is shared, with a count for each key and task. */
export default function build({ grouping, seen }: SkewParams & { seen: Int32Array }): Topology {
  const topology = new Topology('skew', import.meta.url);
  const source = topology.spout('source', fromIterable({ key: 'string', index: 'int32' }, skewed));
  topology.bolt('sink', {
    inputs: [source[grouping]('key')],
    parallelism: TASKS,
    open: ({ taskIndex }) => ({
      execute({ key, index }) {
        assert.equal(key, `key-${index}`);
        seen[index * TASKS + taskIndex]++;
      },
    }),
  });
  return topology;
}

export async function measure(given: SkewParams) {
  const params = { ...given, seen: new Int32Array(new SharedArrayBuffer(KEYS * TASKS * 4)) };
  await (await start(build(params), { threads: params.threads, params })).done;
  const sent = new Int32Array(KEYS);
  for (const { index } of skewed()) sent[index]++;
  const loads = new Int32Array(TASKS);
  const tasksPerKey = params.grouping === 'fieldsGrouping' ? 1 : 2;
  for (const [index, count] of sent.entries()) {
    const byTask = params.seen.subarray(index * TASKS, (index + 1) * TASKS);
    const arrived = byTask.reduce((sum, part) => sum + part);
    assert.equal(arrived, count, `Key ${index} arrived ${arrived} times, and was sent ${count} times`);
    assert.ok(byTask.filter(Boolean).length <= tasksPerKey, `Key ${index} reached too many tasks`);
    for (const [task, part] of byTask.entries()) loads[task] += part;
  }
  return { 'busiest task': Math.max(...loads) / (TUPLES / TASKS) };
}
