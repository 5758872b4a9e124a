import { expect, test } from 'vitest';
import { start, Topology } from 'waterspout';
import { Dice } from '../simulation/dice.js';
import { World } from '../simulation/world.js';
import { each, numbers, range, relay, unheard } from '../support/scenario.mjs';

test('a tuple passes a chain of bolts on one thread that is longer than its stack', async () => {
  const topology = new Topology('chain', import.meta.url);
  let last = topology.spout('source', numbers(1, unheard));
  for (const index of range(3000)) last = topology.bolt(`bolt${index}`, relay(last.shuffleGrouping()));
  const app = await start(topology, { threads: 0 });
  await app.done;
  expect((await app.metrics()).components.bolt2999).toMatchObject({ executed: 1, acked: 1 });
});

test('each of many inputs from other threads is decoded by its own fields', async () => {
  const topology = new Topology('inputs', import.meta.url);
  const tuples = range(21).map((n) => ({ [`field${n >> 1}`]: n }));
  const inputs = tuples.map((tuple, n) => {
    const spout = numbers(1, {
      ...unheard,
      output: { [`field${n >> 1}`]: 'int32' },
      emit: (out) => out.emit(tuple, 0),
    });
    return topology.spout(`spout${n}`, spout).shuffleGrouping();
  });
  const got = [];
  topology.bolt(
    'sink',
    each(inputs, (tuple) => got.push(tuple)),
  );
  expect(await new World(new Dice(1)).play(topology, { threads: 5 })).toBeNull();
  expect(new Set(got)).toEqual(new Set(tuples));
});
