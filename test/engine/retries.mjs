import { value } from 'waterspout';
import { each, isFirstTime, note, numbers, opened, outcomes, raise, scenarios, unheard } from '../support/scenario.mjs';

export default scenarios(import.meta.url, {
  /** One record in a thousand is bad. The spout reuses its object. */
  oneBad(topology, { retry, letters, hearsFailures }) {
    const reused = {};
    const emit = (out, n) => out.emit(Object.assign(reused, { n }), n);
    const methods = (context) => ({ ack: outcomes(context).ack, ...(hearsFailures && outcomes(context)) });
    const source = topology.spout('source', numbers(1000, { retry, emit, methods }));
    const work = ({ n }, _out, context) => n === 500 && [note(context, 'attempt', Date.now()), raise('bad record')];
    topology.bolt('work', each(source.shuffleGrouping(), work, { parallelism: 2 }));
    const store = (letter, _out, context) => {
      note(context, 'letter', letter);
      return letters === 'refused' ? raise('no room') : opened(context, 'stored');
    };
    if (letters) topology.bolt('store', each(source.deadLetters.shuffleGrouping(), store));
  },

  /** The spout cannot make a tuple of one record. */
  rejecting(topology, { retry, letters }) {
    const emit = (out, n) => (n === 3 ? out.reject({ text: 'three' }, n, new Error('no number')) : out.emit({ n }, n));
    const methods = (context) => ({ ack: outcomes(context).ack });
    const source = topology.spout('source', numbers(6, { retry, emit, methods, rejects: value() }));
    topology.bolt(
      'work',
      each(source.shuffleGrouping(), ({ n }) => n === 4 && letters && raise('bad record')),
    );
    const store = (letter, _out, context) => note(context, 'letter', letter);
    if (letters) topology.bolt('store', each(source.deadLetters.shuffleGrouping(), store));
  },

  /** Each tuple is lost once, by a throw or by a timeout. Its replay must go the same way. */
  routed(topology) {
    const emit = (out, n, context) => out.to('picked').emitDirect(context.tasksOf('work')[n % 3], { n }, n);
    const retry = { attempts: 2, backoffMs: 1 };
    const source = topology.spout(
      'source',
      numbers(12, { emit, retry, streams: { picked: { n: 'number' } }, maxSpoutPending: 4 }),
    );
    const work = ({ n }, out, context) => {
      note(context, 'got', n);
      if (isFirstTime(context, `${n}`)) return n === 0 ? out.hold() : raise('once');
    };
    topology.bolt('work', each(source.stream('picked').directGrouping(), work, { parallelism: 3 }));
  },

  backingOff(topology) {
    const source = topology.spout(
      'source',
      numbers(Infinity, { ...unheard, retry: { attempts: 2, backoffMs: 300 }, maxSpoutPending: 5 }),
    );
    topology.bolt(
      'work',
      each(source.shuffleGrouping(), ({ n }, _out, context) => isFirstTime(context, `${n}`) && raise('once')),
    );
  },
});
