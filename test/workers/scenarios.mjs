// Every task notes its process as "open". Components are dealt round the workers in the order in which they are declared.

import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { blockUntil, isFirstTime, isOpen, note, opened, scenarios } from '../support/scenario.mjs';

const RETRY = { attempts: 1000, backoffMs: 1 };
const NOTE_EVERY_MS = 50;
const cgroupsAtLoad = readFileSync('/proc/self/cgroup', 'utf8');

/** Ends when the gate "enough" is open, or at `count` unless it `lingers`. It notes its totals when it closes. */
function source({ count = Infinity, lingers = false, restartable = true, padding = 0 }) {
  return {
    output: { n: 'number', pid: 'number', text: 'string' },
    restartable,
    retry: RETRY,
    open(context) {
      note(context, 'open', process.pid);
      const text = 'x'.repeat(padding);
      const unacked = new Set();
      const totals = { emitted: 0, strayAcks: 0 };
      return {
        nextTuple(out) {
          const n = totals.emitted;
          if (n >= count && lingers) return;
          if (n >= count || (n % 64 === 63 && isOpen(context, 'enough'))) return out.end();
          unacked.add(totals.emitted++);
          out.emit({ n, pid: process.pid, text }, n);
        },
        ack(n) {
          if (!unacked.delete(n)) totals.strayAcks++;
        },
        close() {
          for (const [name, value] of Object.entries({ ...totals, unacked: unacked.size })) note(context, name, value);
        },
      };
    },
  };
}

/** Notes "flowing" now and then while tuples come. `first` runs on the first tuple of each life. */
function sink(input, { restartable = true }, first = () => {}) {
  return {
    inputs: [input],
    restartable,
    open(context) {
      note(context, 'open', process.pid);
      const counter = context.counter('seen');
      let notedAt = null;
      return {
        execute() {
          counter.add();
          if (notedAt === null) first(context);
          else if (Date.now() - notedAt < NOTE_EVERY_MS) return;
          notedAt = Date.now();
          note(context, 'flowing', process.pid);
        },
        finish: () => note(context, 'finish', process.pid),
      };
    },
  };
}

function pair(topology, params, first) {
  topology.bolt('sink', sink(topology.spout('source', source(params)).shuffleGrouping(), params, first));
}

/** A pair whose sink does this in its first life only. */
const once = (action) => (topology, params) =>
  pair(topology, params, (context) => isFirstTime(context, 'once') && action(context));

function hoard(allocate) {
  const kept = [];
  for (;;) kept.push(allocate());
}

export default scenarios(import.meta.url, {
  pair: (topology, params) => pair(topology, params),

  /** Among three workers: from 0 to 1, and from 2 to 0. */
  pairs(topology, params) {
    pair(topology, params);
    topology.bolt('sink2', sink(topology.spout('source2', source(params)).shuffleGrouping(), params));
  },

  stuck: once((context) => {
    note(context, 'stuck', process.pid);
    blockUntil(context, 'never');
  }),
  fillsHeap: once(() => hoard(() => new Array(10_000).fill(0.5))),
  fillsMemory: once(() => hoard(() => Buffer.alloc(2 ** 24, 1))),
  startsChild: once((context) => note(context, 'child', spawn('sleep', ['60'], { stdio: 'ignore' }).pid)),

  /** The sink's first life never opens. */
  slowToOpen(topology, params) {
    const definition = sink(topology.spout('source', source(params)).shuffleGrouping(), params);
    topology.bolt('sink', {
      ...definition,
      async open(context) {
        const bolt = definition.open(context);
        if (isFirstTime(context, 'once')) {
          note(context, 'stuck', process.pid);
          await opened(context, 'never');
        }
        return bolt;
      },
    });
  },

  /** Notes each cgroup that the process was in before this module ran. */
  confined: (topology, params) => pair(topology, params, (context) => note(context, 'cgroups', cgroupsAtLoad)),

  counts(topology, params) {
    topology.bolt('count', {
      inputs: [topology.spout('source', source(params)).fieldsGrouping('pid')],
      open(context) {
        const counts = context.state();
        note(context, 'open', process.pid);
        return {
          execute({ pid }) {
            if (counts.size === 0) note(context, 'flowing', process.pid);
            counts.set(pid, (counts.get(pid) ?? 0) + 1);
          },
        };
      },
    });
  },

  /** One spout task, and a sink task on every thread, which notes how many tuples came from another process. */
  spread(topology, params) {
    topology.bolt('sink', {
      inputs: [topology.spout('source', source(params))[params.grouping]()],
      parallelism: 'auto',
      open(context) {
        let foreign = 0;
        return {
          execute({ pid }) {
            if (pid !== process.pid) foreign++;
            // Slower than the spout, so that the idle tasks elsewhere are a temptation.
            for (const until = performance.now() + 0.02; performance.now() < until;);
          },
          finish: () => note(context, 'foreign', foreign),
        };
      },
    });
  },

  /** Each life of the spout, on worker 1, emits one tuple. The sink holds it until the gate with that life's pid opens. */
  held(topology) {
    topology.spout('idle', { output: { n: 'number' }, open: () => ({ nextTuple: (out) => out.end() }) });
    topology.bolt('sink', {
      inputs: [topology.spout('source', source({ count: 1 })).shuffleGrouping()],
      concurrency: 2,
      open: (context) => ({
        async execute({ pid }) {
          note(context, 'holding', pid);
          await opened(context, `${pid}`);
          note(context, 'released', pid);
        },
      }),
    });
  },
});
