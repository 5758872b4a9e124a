// What must happen by a certain time, or not for a long one. The real engine runs on the simulation's clock.

import { expect, test } from 'vitest';
import { Topology } from '../../src/topology/topology.js';
import { Dice } from '../simulation/dice.js';
import { World } from '../simulation/world.js';
import { bolt, numbers, unheard } from '../support/scenario.mjs';

const PLACES = [{ threads: 0 }, { threads: 2 }, { workers: 2, threads: 1 }];
/** Simulated messages and turns are each a little late. */
const LATE_MS = 5;

/** Stops the run after `afterMs`, and gives its error and how long the stop took. */
async function stopped(world, topology, options, { afterMs, timeoutMs }) {
  let [stopAtMs, tookMs] = [0, 0];
  const stop = () => {
    stopAtMs = world.host.now();
    world.coordinator.stop(timeoutMs);
    world.coordinator.done.catch(() => {}).then(() => (tookMs = world.host.now() - stopAtMs));
  };
  const error = await world.play(topology, options, () => world.host.after(afterMs, stop));
  return { error, tookMs };
}

test.for(PLACES)('with timeouts off, an ack after twice the default timeout is the one outcome, %o', async (place) => {
  const [world, topology, story] = [new World(new Dice(1)), new Topology('late', import.meta.url), []];
  const methods = () => ({ ack: (id) => story.push(`ack ${id}`), fail: (id) => story.push(`fail ${id}`) });
  const source = topology.spout('source', numbers(2, { methods }));
  const open = (thread) => ({
    async execute({ n }, out) {
      story.push(`got ${n}`);
      const held = out.hold();
      for (const _half of [0, 1]) await thread.sleep(30_001).then(() => world.noteProgress());
      held.ack();
    },
  });
  topology.bolt(
    'slow',
    bolt(source.shuffleGrouping(), () => open(world.commanded), { concurrency: 2 }),
  );
  expect(await world.play(topology, { ...place, messageTimeoutMs: Infinity, maxSpoutPending: 1 })).toBeNull();
  expect(story).toEqual(['got 0', 'ack 0', 'got 1', 'ack 1']);
});

test.for(PLACES)(
  'a stop with 5,000 tuples held for a distant tick returns as soon as they are acked, %o',
  async (place) => {
    const [world, topology] = [new World(new Dice(2)), new Topology('flush', import.meta.url)];
    let acks = 0;
    const methods = () => ({ ack: () => acks++ });
    const source = topology.spout('source', numbers(Infinity, { methods, maxSpoutPending: 5000 }));
    const held = [];
    const open = () => ({
      execute: (_tuple, out) => held.push(out.hold()),
      tick: () => held.splice(0).map((each) => each.ack()),
    });
    topology.bolt('store', bolt(source.shuffleGrouping(), open, { tickMs: 3_600_000 }));
    const { error, tookMs } = await stopped(world, topology, place, { afterMs: 5000, timeoutMs: 30_000 });
    expect([error, acks]).toEqual([null, 5000]);
    // A drain takes some dozen rounds of messages, each of up to 20 ms.
    expect(tookMs).toBeLessThan(1000);
  },
);

test('a stop is over at its deadline, though one bolt never returns, with a full ring, and another never closes', async () => {
  const [world, topology] = [new World(new Dice(3)), new Topology('stuck', import.meta.url)];
  const source = topology.spout('source', numbers(Infinity, { ...unheard, maxSpoutPending: 1e6 }));
  const loop = (thread) => ({ execute: () => thread.occupy(1e9) });
  topology.bolt(
    'spinner',
    bolt(source.shuffleGrouping(), () => loop(world.commanded), { isolated: true }),
  );
  topology.bolt(
    'lingerer',
    bolt(source.shuffleGrouping(), () => ({ execute() {}, close: () => new Promise(() => {}) })),
  );
  const { error, tookMs } = await stopped(
    world,
    topology,
    { threads: 1, ringBytes: 4096 },
    { afterMs: 100, timeoutMs: 2000 },
  );
  expect(error).toMatchObject({ code: 'TIMEOUT', message: expect.stringMatching(/(?=.*"spinner")(?=.*"lingerer")/s) });
  expect(Math.abs(tookMs - 2000)).toBeLessThan(LATE_MS);
});
