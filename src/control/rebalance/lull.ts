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
  await polling.ask((member) => member.change('pause'));
  await drain();
  for (let fewest = Infinity, progressAt = 0; ;) {
    const holds = await polling.ask((member) => member.change('holds'));
    const count = holds.reduce((sum, hold) => sum + hold.count, 0);
    if (count < fewest) progressAt = governor.now();
    if (count === 0 || governor.now() - progressAt >= PATIENCE_MS) break;
    if (fewest < Infinity) await polling.sleep(LOOK_AGAIN_MS);
    fewest = Math.min(fewest, count);
    const spouts = holds.flatMap((hold) => hold.spouts);
    for (const stage of governor.abilities.tick) {
      await polling.ask((member) => member.change('tickHolders', stage, spouts));
      await drain();
    }
  }
  await polling.ask((member) => member.change('freeze'));
  await settle(polling, {});
}
