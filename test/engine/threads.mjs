import { threadId } from 'node:worker_threads';
import { block, bolt, note, numbers, scenarios, unheard } from '../support/scenario.mjs';

/** Notes its thread, and how many tuples it has had. */
function counting(input, definition, work = () => {}) {
  const open = (context) => {
    let executed = 0;
    return {
      execute() {
        executed++;
        work();
      },
      finish: () => note(context, 'total', { threadId, executed }),
    };
  };
  return bolt(input, open, definition);
}

export default scenarios(import.meta.url, {
  local(topology, { count, callMs }) {
    const source = topology.spout('source', numbers(count, unheard));
    const work = callMs > 0 ? () => block(callMs) : undefined;
    topology.bolt('work', counting(source.localOrShuffleGrouping(), { parallelism: 'auto' }, work));
  },

  placed(topology) {
    const source = topology.spout('source', numbers(6, unheard));
    const first = topology.bolt('first', counting(source.shuffleGrouping()));
    topology.bolt('follower', counting(first.noneGrouping()));
    topology.bolt('spread', counting(source.shuffleGrouping(), { parallelism: 6 }));
    topology.bolt('isolated', counting(source.shuffleGrouping(), { parallelism: 2, isolated: true }));
  },
});
