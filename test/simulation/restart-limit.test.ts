// On the virtual clock, since the pauses add up to seconds.

import { expect, test } from 'vitest';
import { Topology } from '../../src/topology/topology.js';
import { Dice } from './dice.js';
import { World } from './world.js';

test.each([{ threads: 2 }, { workers: 2, threads: 1 }])(
  'restarts that achieve nothing have a limit, with %o',
  async (placement) => {
    const world = new World(new Dice(1));
    const topology = new Topology('doomed', import.meta.url);
    const source = topology.spout('source', { output: { n: 'int32' }, open: () => ({}) });
    topology.bolt('work', {
      inputs: [source.shuffleGrouping()],
      restartable: true,
      open() {
        world.commanded.after(200, () => world.crew.members[1].kill());
        return { execute() {} };
      },
    });
    const backoffs = [];
    const logger = { debug() {}, info() {}, error() {}, warn: ({ backoffMs }) => backoffs.push(backoffMs) };
    const error = await world.play(topology, { ...placement, logger });
    expect(error.message).toMatch(/"work".*restarted 10 times in a row/s);
    expect(backoffs).toEqual([10, 20, 40, 80, 160, 320, 640, 1280, 2000, 2000]);
  },
);
