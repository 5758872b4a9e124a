// npx tsx bench/storm/sweep.ts [CASE…] finds Storm's best settings on this machine, and writes them to tuned.json.

import { Argument, Command } from 'commander';
import { describeMachine } from '../harness/report.js';
import { releaseShared } from '../harness/shared.js';
import { storm } from './engines.js';
import { withRun } from './run.js';
import { SHAPES, type Shape } from './shapes.js';
import { advised, changesFor, saveWinner } from './tuning.js';

async function sweep(shape: Shape): Promise<void> {
  const tried: Record<string, number> = {};
  let best = advised(shape);
  for (const [name, change] of Object.entries({ advised: best, ...changesFor(shape) })) {
    const tuning = { tasks: change.tasks ?? best.tasks, config: { ...best.config, ...change.config } };
    const rate = await withRun(storm(tuning.config, true), { ...shape, tasks: tuning.tasks }, (run) => run.peakRate());
    if (rate > Math.max(...Object.values(tried))) best = tuning;
    tried[name] = Math.round(rate);
    console.log(
      `${shape.name}, ${name}: ${tried[name].toLocaleString('en')} tuples/s${best === tuning ? ', kept' : ''}`,
    );
  }
  saveWinner(shape.name, { ...best, tried });
}

await new Command('npx tsx bench/storm/sweep.ts')
  .addArgument(new Argument('[cases...]', 'all, if none is named').choices(SHAPES.map(({ name }) => name)))
  .action(async (names: string[]) => {
    console.log(describeMachine());
    for (const shape of SHAPES) if (names.length === 0 || names.includes(shape.name)) await sweep(shape);
  })
  .parseAsync()
  .finally(releaseShared);
