import { each, note, opened, scenarios } from '../support/scenario.mjs';

// Every thread of a peer imports this, so all its wall clocks are off.
const { now } = Date;
if (process.env.SKEW_MS) Date.now = () => now() + Number(process.env.SKEW_MS);

export default scenarios(import.meta.url, {
  /** "work" is on worker 1, and waits for the gate. */
  gated(topology) {
    topology.spout('idle', { open: () => ({}) });
    const input = topology.input('in', { output: { n: 'number' }, maxSpoutPending: 100 });
    const work = async (tuple, out, context) => {
      note(context, 'got', tuple.n);
      await opened(context, 'go');
      out.emit(tuple);
    };
    topology.rpc('ask', input, topology.bolt('work', each(input.shuffleGrouping(), work)));
  },
});
