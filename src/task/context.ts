import { WaterspoutError } from '../base/errors.js';
import { messageOf, preview } from '../base/preview.js';
import type { LogLevel } from '../base/settings.js';
import type { Key } from '../codec/fields.js';
import { keyOfBolt } from '../grouping/key.js';
import { SeriesRegistry } from '../metrics/series.js';
import type { BoltContext, Context, SpoutContext } from '../topology/components.js';
import { describeGraph } from '../topology/describe.js';
import type { BoltNode, ComponentNode } from '../topology/graph.js';
import { invalid, nameOf } from '../topology/refusal.js';
import type { BoltTask } from './bolt-task.js';
import { Gate } from './gate.js';
import type { Run } from './runtime.js';
import type { SpoutTask } from './spout-task.js';
import type { StateTable } from './state-table.js';
import type { Task } from './task.js';

export function spoutContext(task: SpoutTask, restored: unknown): SpoutContext {
  return Object.assign(commonContext(task), {
    restored,
    checkpoint(position: unknown) {
      // The position is another task's by now.
      if (task.isClosed) return;
      const snapshot = snapshotOf(position, task);
      task.probation.afterwards(() => task.runtime.report({ type: 'checkpoint', task: task.id, position: snapshot }));
    },
  });
}

export function boltContext(task: BoltTask): BoltContext<unknown> {
  const context = commonContext(task);
  return Object.assign(context, {
    keyOf: keyOfBolt(task.node),
    waitUntil(work: PromiseLike<unknown>) {
      task.backgroundWork++;
      const end = () => {
        task.backgroundWork--;
        task.runtime.wake();
      };
      Promise.resolve(work).then(end, context.abort);
    },
    state<V, K extends Key>() {
      if (task.state === null) checkStateIsSafe(task.node, task.run);
      return task.useState() as StateTable<K, V>;
    },
  });
}

function commonContext(task: Task): Context {
  const { graph, settings } = task.run;
  const series = new SeriesRegistry(task.plan, task.label, (series) => task.runtime.report({ type: 'series', series }));
  const tasksOf = ({ index }: ComponentNode) => {
    // What `open` learns, it is likely to keep.
    if (task.gate & Gate.closed) task.countsKnown.add(index);
    return task.run.plan.components[index].tasks;
  };
  return {
    component: task.node.id,
    taskId: task.id,
    taskIndex: task.index,
    get parallelism() {
      return tasksOf(task.node).length;
    },
    worker: task.run.plan.executors[task.plan.executor].worker,
    params: settings.params,
    signal: task.aborter.signal,
    log: loggerOf(task),
    tasksOf(component) {
      const node = graph.components.find(({ id }) => id === component);
      if (node) return tasksOf(node).map(({ id }) => id);
      const known = preview(graph.components.map(({ id }) => id));
      throw invalid(`${task.label} asked for the tasks of ${preview(component)}, but the components are ${known}`);
    },
    allTasks() {
      const tasks = task.run.plan.components.flatMap((component) => component.tasks);
      return new Map(tasks.map(({ id, component }) => [id, graph.components[component].id]));
    },
    describe: () => describeGraph(graph),
    abort(cause) {
      if (task.aborter.signal.aborted) return;
      task.runtime.report({ type: 'aborted', message: `${task.label} failed: ${messageOf(cause)}`, cause });
    },
    counter: (name, labels) => series.counter(name, labels),
    gauge: (name, labels) => series.gauge(name, labels),
  };
}

function loggerOf({ runtime, node, id }: Task): Context['log'] {
  const at = (level: LogLevel) => (fields: object | string, message?: string) => {
    if (!runtime.logs && (level === 'debug' || level === 'info')) return;
    // As with pino, a message may come alone, and an Error in place of the fields.
    if (typeof fields === 'string') [fields, message] = [{}, fields];
    else if (fields instanceof Error) fields = { err: fields };
    runtime.report({
      type: 'log',
      level,
      fields: { component: node.id, task: id, ...fields },
      message: String(message ?? ''),
    });
  };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

function snapshotOf(position: unknown, task: Task): unknown {
  if (typeof position === 'number' || typeof position === 'string') return position;
  try {
    return structuredClone(position);
  } catch (cause) {
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${task.label}: a checkpoint must be plain data, not ${preview(position)}`,
      { cause },
    );
  }
}

function checkStateIsSafe(bolt: BoltNode, { plan, settings }: Run): void {
  const tasks = plan.components[bolt.index].tasks.length;
  if (bolt.restartable) {
    throw invalid(
      `${nameOf(bolt)} is restartable, and a restart would lose its state(). Remove \`restartable\`, or keep the state elsewhere`,
    );
  }
  const unkeyed = bolt.inputs.find((edge) => edge.grouping.kind !== 'fields');
  // 'auto' is one task on one machine, and several on the next.
  const isAuto = bolt.parallelism === 'auto' && !Object.hasOwn(settings.parallelism, bolt.id);
  if (unkeyed && (isAuto || tasks > 1)) {
    const where = isAuto ? "with parallelism 'auto'" : `in ${tasks} tasks`;
    throw invalid(
      `${nameOf(bolt)} uses state() ${where}, but its input from ${nameOf(unkeyed.stream.component)} ` +
        'can bring one key to any task. Subscribe with fieldsGrouping, or give the bolt one task',
    );
  }
}
