import { scenarios } from '../support/scenario.mjs';

export default scenarios(import.meta.url, {
  /** Each worker answers every question, with a text that has not crossed before, or fails with one. */
  echo(topology) {
    const questions = topology.input('questions', { output: { text: 'string' } });
    const answers = topology.bolt('echo', {
      inputs: [questions.allGrouping()],
      output: { text: 'string' },
      parallelism: 'auto',
      open: ({ worker }) => ({
        execute({ text }, out) {
          if (text === 'fail' && worker === 1) throw new Error('FAULT');
          out.emit({ text: text.toUpperCase() });
        },
      }),
    });
    topology.rpc('echo', questions, answers);
  },
});
