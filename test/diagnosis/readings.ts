// Makes up two readings, five seconds apart, from the rates and shares that are to lie between them.

const SECONDS = 5;
const TOTALS =
  'emitted executed acked failed errored timedOut lost expired batches slowMs frames frameTuples frameBytes networkBytes';
const TIMES = 'busy heldBack waiting lingering atLimit backlogged open';

/** Each task is `{ thread, …rates a second, …shares }`. */
export const spout = (id, tasks, facts = {}) => ({
  id,
  kind: 'spout',
  maxSpoutPending: 'auto',
  batch: null,
  tasks,
  ...facts,
});
export const bolt = (id, from, tasks, facts = {}) => ({
  ...{ id, kind: 'bolt', maxSpoutPending: null, batch: { maxSize: 1024, lingerMs: 0 } },
  ...{ from, grouping: 'shuffle', fields: [], tasks, ...facts },
});

/** `threads` may give each `{ worker, cpu, starved, spinning, working, cycles }`. `others` are system threads beside them. */
export function readings({
  components,
  threads = [],
  others = [],
  cores = 2,
  settings,
  hostnames,
  silent = [],
  state = 'running',
}) {
  const tasks = components.flatMap((component) => component.tasks);
  const allThreads = Array.from({ length: Math.max(...tasks.map(({ thread }) => thread)) + 1 }, (_, index) => ({
    worker: 0,
    cpu: tasks.reduce((sum, task) => sum + (task.thread === index ? (task.busy ?? 0) : 0), 0),
    ...{ starved: 0, spinning: 0, working: 0, cycles: 100, ...threads[index], id: index + 1 },
  }));
  const systemThreads = [...allThreads, ...others.map((other, index) => ({ worker: 0, id: 100 + index, ...other }))];
  const workers = [...new Set(allThreads.map(({ worker }) => worker))];

  const at = (seconds) => {
    const scaled = (names, task) =>
      Object.fromEntries(names.split(' ').map((name) => [name, (task[name] ?? 0) * seconds]));
    const taskOf = (task, index) => ({
      ...{ id: tasks.indexOf(task) + 1, index, thread: task.thread, worker: allThreads[task.thread].worker },
      ...{ queued: 0, open: Math.ceil(task.open ?? 0), limit: task.limit ?? 1, hotKeys: task.hotKeys ?? [] },
      ...{ totals: scaled(TOTALS, task), seconds: scaled(TIMES, task) },
    });
    const processOf = (worker) => ({
      ...{ startedAtMs: 1, hostname: hostnames?.[worker], cores, atMs: seconds * 1000, sampledSeconds: seconds },
      systemThreads: systemThreads
        .filter((thread) => thread.worker === worker)
        .map(({ id, cpu, starved }) => ({ id, cpuSeconds: cpu * seconds, starvedSeconds: starved * seconds })),
    });
    const inputOf = ({ id, from, grouping, fields, tasks: own }) => ({
      ...{ from, stream: 'default', to: id, grouping, fields },
      tuples: own.reduce((sum, task) => sum + (task.executed ?? 0) * seconds, 0),
    });
    return {
      ...{ name: 'made up', state, epoch: 0, peer: hostnames ? 0 : null, atMs: seconds * 1000, errors: [], stacks: {} },
      settings: { threads: 2, workers: 0, messageTimeoutMs: 30_000, flushIntervalMs: 0.25, ...settings },
      components: components.map((component) => ({
        ...{ port: null, isolated: false, fixedParallelism: false, latencies: null, ...component },
        tasks: component.tasks.map(taskOf),
      })),
      edges: components.filter(({ from }) => from).map(inputOf),
      threads: allThreads.map(({ worker, id, cycles, spinning, working }) => ({
        ...{ worker, onHost: false, systemThread: id, deaths: 0 },
        ...{ cycles: cycles * seconds, spinningSeconds: spinning * seconds, workingSeconds: working * seconds },
      })),
      workers: workers.map((index) => ({ index, isUp: !silent.includes(index), process: processOf(index) })),
    };
  };
  return { at, before: at(SECONDS), after: at(2 * SECONDS) };
}
