// One tuple at a time through a bolt that waits for `params.delayMs`. It ends after `params.count`, if that is given.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Topology } from 'waterspout';

export default ({ delayMs = 1, count = Infinity, tracked = true, trouble, ...rest }) => {
  const topology = new Topology('paced <&> "chain"', import.meta.url, { threads: 0, maxSpoutPending: 1 });
  const numbers = topology.spout('numbers', {
    output: { n: 'int32' },
    open() {
      let n = 0;
      return { nextTuple: (out) => (n < count ? out.emit({ n: n++ }, tracked ? n : null) : out.end()) };
    },
  });
  const waited = topology.bolt('wait', {
    inputs: [numbers.shuffleGrouping()],
    output: { n: 'int32' },
    open({ taskIndex, parallelism }) {
      if (taskIndex === 0)
        console.log(JSON.stringify({ pid: process.pid, parallelism, args: process.argv.slice(2), rest }));
      console.error('noise');
      if (trouble === 'exit') process.exit(7);
      if (trouble === 'hang') return new Promise(() => {});
      if (trouble === 'child') console.log(JSON.stringify({ child: spawn('sleep', ['20'], { stdio: 'ignore' }).pid }));
      return {
        async execute(tuple, out) {
          if (trouble === 'hold') return void out.hold();
          if (trouble === 'throw') throw new Error('out of order');
          await sleep(delayMs);
          out.emit(tuple);
        },
      };
    },
  });
  topology.output('results', waited);
  return topology;
};
