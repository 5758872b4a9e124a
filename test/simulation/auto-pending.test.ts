// An endless spout with the default `maxSpoutPending: 'auto'`, in front of the bolts that make that number hard to guess.

import { expect, test } from 'vitest';
import { Topology } from '../../src/topology/topology.js';
import { Dice } from './dice.js';
import { World } from './world.js';

const output = { n: 'int32' };

/** Each bolt is a definition whose `open` gets its thread. Returns the outcomes up to the stop at `durationMs`. */
async function runChain(bolts, { durationMs, killAtMs = Infinity, spoutMs = 0.001, ...options }) {
  const world = new World(new Dice(1));
  const result = { acks: 0, failures: [] };
  const topology = new Topology('chain', import.meta.url);
  const openSpout = (thread) => ({
    nextTuple(out) {
      thread.occupy(spoutMs);
      out.emit({ n: 0 }, 0);
    },
    ack() {
      world.noteProgress();
      if (!world.coordinator.isStopping) result.acks++;
    },
    fail(_, { kind }) {
      result.failures.push({ kind, afterKillMs: thread.now() - killedAtMs });
    },
  });
  const onThread = (open) => () => open(world.commanded);
  let last = topology.spout('source', { output, open: onThread(openSpout) });
  for (const [index, bolt] of bolts.entries()) {
    const inputs = [last.shuffleGrouping()];
    last = topology.bolt(`bolt${index}`, { ...bolt, inputs, output, restartable: true, open: onThread(bolt.open) });
  }
  const killedAtMs = world.clock.now() + killAtMs;
  world.host.after(killAtMs, () => world.crew.members[1].kill());
  const stopLater = () => world.host.after(durationMs, () => world.coordinator.stop(30_000));
  expect(await world.play(topology, { threads: 2, ...options }, stopLater)).toBeNull();
  return result;
}

const busyFor = (callMs) => ({
  open: (thread) => ({
    execute(tuple, out) {
      thread.occupy(callMs);
      out.emit(tuple);
    },
  }),
});

const holdsForTick = {
  tickMs: 1000,
  open() {
    const held = [];
    const tick = () => held.splice(0).map((input) => input.ack());
    return { execute: (_, out) => held.push(out.hold()), tick };
  },
};

const awaits20Ms = { concurrency: 1000, open: (thread) => ({ execute: () => thread.sleep(20) }) };

// The last figure is what the slowest part could do in that time.
test.each([
  ['a fast chain', [busyFor(0.002), busyFor(0.001), busyFor(0.002)], { durationMs: 1000 }, 250_000],
  ['a 10 ms bolt with a 2 s timeout', [busyFor(10)], { durationMs: 30_000, messageTimeoutMs: 2000 }, 3000],
  ['that bolt on the same thread', [busyFor(10)], { durationMs: 30_000, messageTimeoutMs: 2000, threads: 0 }, 3000],
  ['a 20 ms async bolt at concurrency 1,000', [awaits20Ms], { durationMs: 1500 }, 75_000],
  ['a bolt that holds tuples for a 1 s tick', [holdsForTick], { durationMs: 3100, spoutMs: 0.02 }, 150_000],
])("'auto' keeps %s busy, and nothing times out", async (_, bolts, options, capacity) => {
  const { acks, failures } = await runChain(bolts, options);
  expect(failures).toEqual([]);
  expect(acks / capacity).toBeGreaterThan(0.9);
});

test("a killed thread's trees fail at once, however long the timeout", async () => {
  const { acks, failures } = await runChain([busyFor(10)], {
    durationMs: 5000,
    killAtMs: 2000,
    messageTimeoutMs: 600_000,
  });
  expect(new Set(failures.map(({ kind }) => kind))).toEqual(new Set(['lost']));
  expect(Math.max(...failures.map(({ afterKillMs }) => afterKillMs))).toBeLessThan(50);
  expect(acks).toBeGreaterThan(450);
});

test('a spout that blocks for longer than the timeout makes no finished tuple late', async () => {
  const { acks, failures } = await runChain([busyFor(1)], { durationMs: 10_000, spoutMs: 500, messageTimeoutMs: 200 });
  expect([failures, acks >= 18]).toEqual([[], true]);
});
