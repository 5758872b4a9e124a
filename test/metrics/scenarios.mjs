import { setTimeout as sleep } from 'node:timers/promises';
import { blockUntil, bolt, each, isFirstTime, numbers, raise, scenarios, untracked } from '../support/scenario.mjs';

const idle = () => {};
const endless = (options) => numbers(Infinity, { ...untracked, ...options });

export default scenarios(import.meta.url, {
  edges(topology) {
    const source = topology.spout('source', numbers(12));
    const route = ({ n }, out, context) => {
      out.emit({ n });
      if (n % 2 === 0) out.to('even').emit({ n });
      out.to('picked').emitDirect(context.tasksOf(n < 3 ? 'low' : 'high')[0], { n });
    };
    const streams = { even: { n: 'number' }, picked: { n: 'number' } };
    const router = topology.bolt('router', each(source.shuffleGrouping(), route, { parallelism: 2, streams }));
    const sink = (id, input) => topology.bolt(id, each(input, idle, { parallelism: 3 }));
    sink('all', router.allGrouping());
    sink('evens', router.stream('even').fieldsGrouping('n'));
    sink('low', router.stream('picked').directGrouping());
    sink('high', router.stream('picked').directGrouping());
    sink(
      'custom',
      router.customGrouping(({ n }, tasks) => tasks.slice(0, n % 3)),
    );
  },

  failures(topology) {
    const source = topology.spout('source', numbers(3, { ends: false }));
    const refuseOne = ({ n }, out) => (n === 0 ? raise('no "zero"') : n === 1 && out.hold());
    topology.bolt('picky', each(source.shuffleGrouping(), refuseOne));
  },

  failsAlways(topology) {
    const source = topology.spout('source', numbers(2000, { methods: () => ({ fail() {} }) }));
    topology.bolt(
      'broken',
      each(source.shuffleGrouping(), ({ n }) => raise(`not ${n}`)),
    );
  },

  waits(topology) {
    const never = () => new Promise(idle);
    const limited = topology.spout('limited', numbers(Infinity, { maxSpoutPending: 5 }));
    topology.bolt('awaits', each(limited.shuffleGrouping(), never, { concurrency: 3 }));
    topology.bolt('hangs', each(topology.spout('flood', endless()).shuffleGrouping(), never));
    const few = topology.spout('few', numbers(2, { ...untracked, ends: false }));
    const batch = { maxSize: 10, lingerMs: 600_000 };
    topology.bolt(
      'gathers',
      bolt(few.shuffleGrouping(), () => ({ executeBatch: idle }), { batch }),
    );
  },

  keys(topology) {
    const emit = async (out, n) => {
      for (let index = 0; index < 4; index++) out.emit({ user: index < 3 ? 'a "b"' : `user ${n}`, shop: 7 }, null);
      await sleep(1);
    };
    const source = topology.spout('source', endless({ emit, output: { user: 'string', shop: 'int32' } }));
    topology.bolt('plain', each(source.fieldsGrouping('user'), idle));
    topology.bolt(
      'batched',
      bolt(source.fieldsGrouping('user', 'shop').as('tagged'), () => ({ executeBatch: idle })),
    );
  },

  stuck(topology) {
    const source = topology.spout('source', numbers(1));
    topology.bolt(
      'stuck',
      each(source.shuffleGrouping(), function waitForTheGate(_tuple, _out, context) {
        blockUntil(context, 'gate');
      }),
    );
  },

  dies(topology) {
    const source = topology.spout('source', numbers(1, { ends: false, restartable: true }));
    const die = (_tuple, _out, context) => isFirstTime(context, 'died') && process.exit(3);
    topology.bolt('mortal', each(source.shuffleGrouping(), die, { restartable: true, isolated: true }));
  },
});
