import { type Polling, settle } from '../settle.js';
import type { Governor } from './governor.js';

/** How long held inputs that are in the way get to be settled, counted from the last one that was. */
const PATIENCE_MS = 500;
const LOOK_AGAIN_MS = 5;
/** Beside one for each stage. Only timers that keep emitting need more, and freezing deals with those. */
const SPARE_WAVES = 3;

/** Stops the flow. Afterwards no tuple or notice is on its way, and none can set out. */
export async function lull(governor: Governor, polling: Polling): Promise<void> {
  const drain = () => settle(polling, {}, governor.run.graph.stages.length + SPARE_WAVES);
  const tickEarly = async (spouts: readonly number[], afterStage: () => Promise<unknown>) => {
    for (const stage of governor.abilities.tick) {
      await polling.ask((member) => member.change('tickEarly', stage, spouts));
      await afterStage();
    }
  };
  await polling.ask((member) => member.change('pause'));
  await drain();
  await tickEarly([], drain);
  for (let fewest = Infinity, progressAt = 0; ;) {
    const holds = await polling.ask((member) => member.change('holds'));
    const count = holds.reduce((sum, hold) => sum + hold.count, 0);
    if (count < fewest) progressAt = governor.now();
    if (count === 0 || governor.now() - progressAt >= PATIENCE_MS) break;
    if (fewest < Infinity) await polling.sleep(LOOK_AGAIN_MS);
    fewest = Math.min(fewest, count);
    const spouts = holds.flatMap((hold) => hold.spouts);
    await tickEarly(spouts, drain);
  }
  await polling.ask((member) => member.change('freeze'));
  const standStill = () => settle(polling, {});
  await standStill();
  // For what timers have emitted since.
  await tickEarly([], standStill);
}
