// A reading as Prometheus' metric families. Users' names are only ever the values of labels.

import { type ComponentReading, latencyBoundMs, type Reading, type RunState, type TaskReading } from '../index.js';

type Labels = Readonly<Record<string, string | number>>;

export interface Sample {
  readonly labels: Labels;
  readonly value: number;
  readonly metricName?: string;
}

export interface Family {
  readonly name: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly help: string;
  readonly values: readonly Sample[];
}

const STATES: readonly RunState[] = ['running', 'paused', 'recovering', 'stopping', 'ended'];
/** Of the reading's buckets, so that each bound is 1.41 times the one before. */
const BUCKET_STEP = 4;
/** A bucket's mean, as a share of its bound. */
const BUCKET_MIDDLE = 0.96;

/** A name that ends in `_total` is a counter's. */
export function family(name: string, help: string, values: readonly Sample[]): Family {
  return { name: `waterspout_${name}`, type: name.endsWith('_total') ? 'counter' : 'gauge', help, values };
}

export function stateFamily({ name, state }: Reading): Family {
  const values = STATES.map((each) => ({ labels: { topology: name, state: each }, value: Number(each === state) }));
  return family('state', '1 for the state that the run is in.', values);
}

export function engineFamilies(reading: Reading): Family[] {
  const edges = reading.edges.map(({ from, stream, to, grouping, tuples }, edge) => ({
    labels: { edge, from, stream, to, grouping },
    value: tuples,
  }));
  return [
    family('epoch', 'It rises with each rebalance.', [{ labels: { topology: reading.name }, value: reading.epoch }]),
    ...taskFamilies(reading),
    family('edge_tuples_total', 'Tuples sent along an edge, once for each task that gets them.', edges),
    latencyFamily(reading),
    ...processFamilies(reading),
  ];
}

function taskFamilies({ components, workers }: Reading): Family[] {
  /** `figuresOf` gives one figure, or several by the values of the label `by`. */
  const of = (
    kind: 'spout' | 'bolt' | null,
    name: string,
    help: string,
    figuresOf: (task: TaskReading, component: ComponentReading) => number | object,
    by = '',
  ) => {
    const samplesOf = (component: ComponentReading, task: TaskReading): Sample[] => {
      const labels = { component: component.id, task: task.index, worker: task.worker };
      const figures = figuresOf(task, component);
      if (typeof figures === 'number') return [{ labels, value: figures }];
      return Object.entries(figures).map(([label, value]) => ({ labels: { ...labels, [by]: label }, value }));
    };
    const chosen = components.filter((component) => (kind ?? component.kind) === component.kind);
    return family(
      `task_${name}`,
      help,
      chosen.flatMap((component) => component.tasks.flatMap((task) => samplesOf(component, task))),
    );
  };
  const failures = ({ totals: { errored, timedOut, lost, expired } }: TaskReading, { kind }: ComponentReading) => ({
    error: errored,
    ...(kind === 'spout' ? { timeout: timedOut, lost } : { expired }),
  });
  const times = (
    { seconds: { busy, heldBack, waiting, lingering, atLimit } }: TaskReading,
    { kind }: ComponentReading,
  ) => ({
    ...{ busy, held_back: heldBack, waiting },
    ...(kind === 'spout' ? { at_limit: atLimit } : { lingering }),
  });
  const hotKeys = ({ hotKeys }: TaskReading) =>
    Object.fromEntries(hotKeys.map(({ share }, index) => [index + 1, share]));
  const sampled = ({ worker }: TaskReading) => workers[worker].process?.sampledSeconds ?? 0;
  return [
    of(null, 'emitted_total', 'Tuples emitted.', ({ totals }) => totals.emitted),
    of('bolt', 'executed_total', 'Inputs executed.', ({ totals }) => totals.executed),
    of(null, 'acked_total', "A spout's completed trees, or a bolt's acked inputs.", ({ totals }) => totals.acked),
    of(null, 'failed_total', "A spout's failed trees, or a bolt's failed inputs.", failures, 'kind'),
    of(null, 'sampled_seconds_total', 'Time for which the task was sampled.', sampled),
    of(null, 'state_seconds_total', 'Sampled time in each state. The rest is idle.', times, 'state'),
    of('bolt', 'backlogged_seconds_total', 'Sampled time with tuples queued.', ({ seconds }) => seconds.backlogged),
    of('bolt', 'call_seconds_total', 'Sampled time of all calls in flight.', ({ seconds }) => seconds.open),
    of(null, 'slow_call_seconds_total', 'Time in calls of 0.25 ms or more.', ({ totals }) => totals.slowMs / 1000),
    of('bolt', 'queued_tuples', "Tuples that wait on the task's thread.", ({ queued }) => queued),
    of('bolt', 'calls_in_flight', 'Promises that have not settled.', ({ open }) => open),
    of('bolt', 'concurrency', 'The most calls in flight.', ({ limit }) => limit),
    of('spout', 'pending_trees', 'Tracked tuples with no outcome yet.', ({ open }) => open),
    of('spout', 'pending_limit', 'maxSpoutPending, or what auto allows just now.', ({ limit }) => limit),
    of('bolt', 'batches_total', 'Calls to executeBatch.', ({ totals }) => totals.batches),
    of('bolt', 'frames_total', 'Encoded batches received from other threads.', ({ totals }) => totals.frames),
    of('bolt', 'frame_tuples_total', 'Tuples in those frames.', ({ totals }) => totals.frameTuples),
    of('bolt', 'frame_bytes_total', 'Bytes encoded for the task.', ({ totals }) => totals.frameBytes),
    of('bolt', 'network_bytes_total', 'Bytes sent to the task by other workers.', ({ totals }) => totals.networkBytes),
    of('bolt', 'hot_key_ratio', "The share of the task's tuples that its hottest keys have.", hotKeys, 'rank'),
  ];
}

function latencyFamily({ components }: Reading): Family {
  const latency = family('complete_latency_seconds', 'From a tracked emit to its ack, estimated from a sample.', []);
  const values = components.flatMap(({ id: component, latencies }) => {
    if (latencies === null) return [];
    const part = (suffix: string, value: number, labels?: Labels) => ({
      metricName: `${latency.name}_${suffix}`,
      labels: { component, ...labels },
      value,
    });
    const buckets: Sample[] = [];
    let count = 0;
    let seconds = 0;
    for (const [bucket, trees] of latencies.entries()) {
      const bound = latencyBoundMs(bucket) / 1000;
      count += trees;
      seconds += trees * bound * BUCKET_MIDDLE;
      if (bucket % BUCKET_STEP === 0) buckets.push(part('bucket', count, { le: Number(bound.toPrecision(4)) }));
    }
    return [...buckets, part('bucket', count, { le: '+Inf' }), part('sum', seconds), part('count', count)];
  });
  return { ...latency, type: 'histogram', values };
}

/** A rebalance gives the numbers of threads and workers to others, with other totals. So each epoch has its own series. */
function processFamilies({ threads, workers, epoch }: Reading): Family[] {
  const known = (labels: Labels, value: number | undefined) =>
    value === undefined ? [] : [{ labels: { ...labels, epoch }, value }];
  const ofThreads = (figureOf: (thread: Reading['threads'][number]) => number | undefined) =>
    threads.flatMap((each, thread) => known({ thread, worker: each.worker }, figureOf(each)));
  const ofSystem = (figure: 'cpuSeconds' | 'starvedSeconds') =>
    ofThreads(
      ({ worker, systemThread }) =>
        workers[worker].process?.systemThreads.find(({ id }) => id === systemThread)?.[figure],
    );
  const ofWorkers = (figureOf: (worker: Reading['workers'][number]) => number | undefined) =>
    workers.flatMap((worker) => known({ worker: worker.index }, figureOf(worker)));
  return [
    family('thread_cpu_seconds_total', "CPU time of an executor's thread.", ofSystem('cpuSeconds')),
    family('thread_starved_seconds_total', 'Time for which it waited for a core.', ofSystem('starvedSeconds')),
    family(
      'thread_working_seconds_total',
      'Sampled time in which it had work.',
      ofThreads((each) => each.workingSeconds),
    ),
    family(
      'thread_spinning_seconds_total',
      'Sampled time in which it spun for work.',
      ofThreads((each) => each.spinningSeconds),
    ),
    family(
      'thread_deaths_total',
      'Times that it died, alone or with its worker.',
      ofThreads(({ deaths }) => deaths),
    ),
    family(
      'worker_up',
      '1 if the process answered.',
      ofWorkers(({ isUp }) => Number(isUp)),
    ),
    family(
      'worker_cores',
      'The cores that it may use.',
      ofWorkers(({ process }) => process?.cores),
    ),
    family(
      'worker_cpu_seconds_total',
      'CPU time of the process.',
      ofWorkers(({ process }) => process?.cpuSeconds),
    ),
    family(
      'worker_resident_bytes',
      'Its resident memory.',
      ofWorkers(({ process }) => process?.residentBytes),
    ),
  ];
}
