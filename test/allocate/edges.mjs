import { threadId } from 'node:worker_threads';
import { allocate, value } from 'waterspout';
import { bolt, note, numbers, scenarios, unheard } from '../support/scenario.mjs';

const GROUPINGS = {
  localOrShuffle: (stream) => stream.localOrShuffleGrouping(),
  none: (stream) => stream.noneGrouping(),
  shuffle: (stream) => stream.shuffleGrouping(),
  fields: (stream) => stream.fieldsGrouping('n'),
  all: (stream) => stream.allGrouping(),
  global: (stream) => stream.globalGrouping(),
};

export const groupings = Object.keys(GROUPINGS);

export default scenarios(import.meta.url, {
  /** The receiver writes to each field, and the sender notes the ones in which it can see that. */
  scribble(topology, { grouping, isolated }) {
    const made = () => ({
      whole: allocate(100),
      subarray: allocate(100).subarray(10, 20),
      plainView: new Uint8Array(allocate(100).buffer, 30, 10),
      ordinary: Buffer.alloc(100),
      inValue: allocate(100),
    });
    const source = topology.spout('source', {
      output: {
        n: 'number',
        whole: 'bytes',
        subarray: 'bytes?',
        plainView: 'bytes',
        ordinary: 'bytes',
        inValue: value(),
      },
      open(context) {
        const sent = made();
        const shared = () => Object.keys(sent).filter((name) => sent[name].every((byte) => byte === 1));
        const ack = () => note(context, 'sender', { threadId, shared: shared() });
        return numbers(1, { emit: (out, n) => out.emit({ n, ...sent }, n), methods: () => ({ ack }) }).open(context);
      },
    });
    const open = (context) => ({
      execute({ n: _n, ...fields }) {
        for (const bytes of Object.values(fields)) bytes.fill(1);
        note(context, 'receiver', {
          threadId,
          lengths: Object.values(fields).map((bytes) => Buffer.isBuffer(bytes) && bytes.length),
        });
      },
    });
    topology.bolt('sink', bolt(GROUPINGS[grouping](source), open, { isolated }));
  },

  /** Every task of the sink marks its own byte of the one buffer. */
  fanOut(topology) {
    const source = topology.spout('source', {
      output: { payload: 'bytes' },
      open(context) {
        const payload = allocate(4);
        const close = () => note(context, 'marks', [...payload]);
        return { ...numbers(1, { ...unheard, emit: (out, n) => out.emit({ payload }, n) }).open(context), close };
      },
    });
    const open = ({ taskIndex }) => ({ execute: ({ payload }) => payload[taskIndex]++ });
    topology.bolt('sink', bolt(source.allGrouping(), open, { parallelism: 4 }));
  },
});
