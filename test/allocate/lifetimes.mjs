import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { allocate } from 'waterspout';
import { collectAndFinalize } from '../support/resources.mjs';
import {
  block,
  blockUntil,
  bolt,
  each,
  isFirstTime,
  note,
  numbers,
  opened,
  raise,
  scenarios,
  sleep,
} from '../support/scenario.mjs';
import { filled, isFilled, liveMebibytes, MIB } from './memory.mjs';

const output = { n: 'number', payload: 'bytes' };

/** A spout of fresh mebibytes, each `n` throughout. */
const payloads = (count, rest) =>
  numbers(count, { output, emit: (out, n) => out.emit({ n, payload: filled(n) }, n), ...rest });

const check = ({ n, payload }) => isFilled(payload, n) || raise(`Payload ${n} was damaged`);

/** Collects this thread's garbage for as long as the task lives. */
async function keepCollecting({ signal }) {
  while (!signal.aborted) await Promise.all([collectAndFinalize(), sleep(20)]);
}

export default scenarios(import.meta.url, {
  flood(topology, { count, delayMs, viewBytes, isOrdinary }) {
    const ordinary = Buffer.alloc(MIB);
    const emit = (out, n) =>
      out.emit({ n, payload: isOrdinary ? ordinary : allocate(MIB).subarray(0, viewBytes) }, null);
    const source = topology.spout('source', numbers(count, { output, emit }));
    const open = (context) => {
      let peak = 0;
      return {
        execute() {
          if (delayMs > 0) block(delayMs);
          peak = Math.max(peak, liveMebibytes());
        },
        finish: () => note(context, 'peak', peak),
      };
    };
    topology.bolt('sink', bolt(source.shuffleGrouping(), open, { isolated: true }));
  },

  /** Keeps a subarray of some, and writes others to files without waiting, while the rest reuse what is freed. */
  keeper(topology, { folder }) {
    const open = (context) => {
      const kept = [];
      const writes = [];
      return {
        execute({ n, payload }) {
          if (n % 20 === 0) kept.push({ n, payload: payload.subarray(100, 200) });
          if (n % 20 === 1) writes.push(writeFile(join(folder, `${n}`), payload));
        },
        async finish() {
          await Promise.all(writes);
          note(context, 'kept', kept.filter(check).length);
        },
      };
    };
    topology.bolt('sink', bolt(topology.spout('source', payloads(250)).shuffleGrouping(), open, { isolated: true }));
  },

  retried(topology) {
    const source = topology.spout('source', payloads(5, { retry: { attempts: 3, backoffMs: 1 } }));
    const refuse = (tuple, _out, context) => {
      note(context, 'attempt', tuple.payload[0]++ - tuple.n);
      raise('refused');
    };
    topology.bolt('sink', each(source.shuffleGrouping(), refuse, { isolated: true }));
    const bury = ({ tuple }, _out, context) => note(context, 'letter', tuple.payload[0] - tuple.n);
    topology.bolt('letters', each(source.deadLetters.shuffleGrouping(), bury, { isolated: true }));
  },

  /** Dies with handles in its ring, and more that wait for credit. */
  receiverDies(topology) {
    const emit = (out, _n, context) => {
      for (let n = 0; n < 30; n++) out.emit({ n, payload: filled(n) }, n);
      void keepCollecting(context);
      note(context, 'sent');
    };
    const source = topology.spout('source', numbers(1, { output, emit, ends: false, maxSpoutPending: 100 }));
    const die = (_tuple, _out, context) => {
      blockUntil(context, 'die');
      process.exit(1);
    };
    topology.bolt('sink', each(source.shuffleGrouping(), die, { isolated: true, restartable: true }));
  },

  /** Dies once its handles are on their way, before the receiver has read them. */
  senderDies(topology) {
    const open = (context) => ({
      async execute(_tuple, out) {
        if (!isFirstTime(context, 'sent')) return;
        out.emit({ n: 1, payload: filled(1) });
        out.emit({ n: 2, payload: filled(2) });
        await opened(context, 'blocked');
        process.exit(1);
      },
    });
    const source = topology.spout('source', numbers(1, { ends: false }));
    const maker = topology.bolt(
      'maker',
      bolt(source.shuffleGrouping(), open, { output, isolated: true, restartable: true }),
    );
    const late = async (tuple, _out, context) => {
      isFirstTime(context, 'blocked');
      await opened(context, 'read');
      note(context, 'intact', check(tuple));
    };
    topology.bolt('sink', each(maker.shuffleGrouping(), late));
  },

  /** From the host to a thread and back. */
  echo(topology) {
    const input = topology.input('in', { output });
    const echo = topology.bolt(
      'echo',
      each(input.shuffleGrouping(), (tuple, out) => out.emit(tuple), { output }),
    );
    topology.handles = { input, replies: topology.output('out', echo) };
  },
});
