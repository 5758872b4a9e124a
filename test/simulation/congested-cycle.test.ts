import { expect, test } from 'vitest';
import { LARGEST_WINDOW_BYTES } from '../../src/flow/credit-window.js';
import { Topology } from '../../src/topology/topology.js';
import { Dice } from './dice.js';
import { World } from './world.js';

const output = { hops: 'int32', pad: 'bytes' };
const pad = Buffer.alloc(100_000);
const TUPLES = 200;

// A cycle's own edges never stop their senders, so only shutting the way in bounds them.
test.each([0, 2, 3])(
  'a cycle with a slow bolt lets in no more than its windows hold, on %i threads',
  async (threads) => {
    const world = new World(new Dice(threads));
    const counts = { emitted: 0, entered: 0, left: 0, mostInside: 0 };
    const topology = new Topology('cycle', import.meta.url);
    const source = topology.spout('source', {
      output,
      open: () => ({ nextTuple: (out) => (counts.emitted++ < TUPLES ? out.emit({ hops: 0, pad }, null) : out.end()) }),
    });
    const fast = topology.bolt('fast', {
      inputs: [source.shuffleGrouping()],
      output,
      open: () => ({
        execute({ hops }, out) {
          world.noteProgress();
          if (hops === 0) counts.mostInside = Math.max(counts.mostInside, ++counts.entered - counts.left);
          if (hops < 3) out.emit({ hops: hops + 1, pad });
          else counts.left++;
        },
      }),
    });
    const slow = topology.bolt('slow', {
      inputs: [fast.shuffleGrouping()],
      output,
      open: (_context, _out, thread = world.commanded) => ({
        execute: (tuple, out) => thread.sleep(10).then(() => out.emit(tuple)),
      }),
    });
    fast.addInput(slow.shuffleGrouping());
    expect(await world.play(topology, { threads, ringBytes: 4096 })).toBeNull();
    expect(counts.left).toBe(TUPLES);
    expect(counts.mostInside * pad.length).toBeLessThan(2 * LARGEST_WINDOW_BYTES);
  },
);
