import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeSettings, resolveSettings } from '../../src/base/options.js';
import { graphOf } from '../../src/topology/build-graph.js';
import { keyGroupsOf } from '../../src/topology/key-groups.js';
import { Mobility } from '../../src/topology/mobility.js';
import { KEY_GROUPS, NOWHERE } from '../../src/topology/plan.js';
import { makePlan } from '../../src/topology/planner.js';
import { replan } from '../../src/topology/replanner.js';
import { Topology } from '../../src/topology/topology.js';

const open = () => ({});

/** `keyed` uses state, and the others are restartable unless they are `fixed`. */
function planned(options, fixed = []) {
  const topology = new Topology('plans', import.meta.url);
  const common = (id) => ({ output: { n: 'number' }, restartable: !fixed.includes(id), open });
  const source = topology.spout('source', { ...common('source'), parallelism: 2 });
  const inputs = [source.fieldsGrouping('n')];
  topology.bolt('auto', { ...common('auto'), inputs, parallelism: 'auto' });
  topology.bolt('keyed', { ...common('keyed'), inputs, restartable: false });
  topology.bolt('alone', { ...common('alone'), inputs, isolated: true });
  const graph = graphOf(topology);
  const { settings } = resolveSettings(undefined, options);
  return { graph, settings, plan: makePlan(graph, settings) };
}

function changed(run, change) {
  const settings = changeSettings(run.settings, change);
  const mobility = new Mobility(run.graph, run.plan, {
    handOver: new Set([2]),
    countsKnown: [],
    anchored: new Map(),
    hasCheckpoint: () => true,
  });
  return { ...run, settings, plan: replan(run, settings, run.plan.epoch + 1, mobility) };
}

const count = fc.integer({ min: 1, max: 7 });
const changes = fc.record(
  {
    threads: fc.integer({ min: 0, max: 4 }),
    workers: fc.integer({ min: 0, max: 3 }),
    parallelism: fc.record({ keyed: count, alone: count }, { requiredKeys: [] }),
  },
  { requiredKeys: [] },
);

test('every plan is as even as a fresh one, and keeps the meaning of its ids', async () => {
  const property = fc.property(fc.array(changes, { maxLength: 6 }), (sequence) => {
    let run = planned({ threads: 2 });
    for (const change of sequence) {
      const before = run.plan;
      run = changed(run, change);
      const { plan, graph, settings } = run;
      const fresh = makePlan(graph, settings);
      const loadsOf = ({ tasks }) => loads(tasks);
      expect(plan.components.map(loadsOf)).toEqual(fresh.components.map(loadsOf));
      expect(new Set(plan.tasks.map(({ executor }) => executor).filter((at) => at !== NOWHERE))).toEqual(
        new Set(plan.staffed),
      );
      expect(plan.tasks.slice(0, before.tasks.length)).toMatchObject(
        before.tasks.map(({ id, component, index }) => ({ id, component, index })),
      );
      for (const executor of plan.staffed.filter((at) => before.staffed.includes(at)))
        expect(plan.executors[executor].process).toBe(before.executors[executor].process);
      for (const { executor } of plan.components[3].tasks)
        expect(plan.tasks.filter((task) => task.executor === executor)).toHaveLength(1);
    }
  });
  await fc.assert(property, { seed: 10, numRuns: 200 });
});

/** How many of the tasks each of their threads has, most first. */
function loads(tasks): number[] {
  const executors = tasks.map(({ executor }) => executor);
  return [...new Set(executors)].map((at) => executors.filter((each) => each === at).length).sort((a, b) => b - a);
}

test('a change of one bolt moves nothing else, and none of its own tasks that stay', () => {
  const before = planned({ threads: 3, parallelism: { keyed: 2 } });
  const { plan } = changed(before, { parallelism: { keyed: 4 } });
  expect(plan.tasks.filter(({ since }) => since > 0).map(({ component, index }) => [component, index])).toEqual([
    [2, 2],
    [2, 3],
  ]);
});

test('the threads that go on are those whose tasks cannot move', () => {
  const before = planned({ threads: 4, parallelism: { source: 1 } }, ['source']);
  const spread = changed(before, { threads: 2 });
  expect(changed(spread, { threads: 1 }).plan.tasks[0]).toBe(before.plan.tasks[0]);
  expect(() => changed(spread, { threads: 0 })).toThrow(/end the thread of spout "source"/);
});

test('between any two numbers of tasks, only the key groups of those that come or go move', async () => {
  const node = planned({}).graph.components[2];
  const tasks = fc.oneof(count, fc.integer({ min: 1, max: KEY_GROUPS }));
  const property = fc.property(tasks, tasks, (one, other) => {
    const [few, many] = [one, other].sort((a, b) => a - b);
    const [before, after] = [few, many].map((each) => keyGroupsOf(node, each));
    expect(after.every((owner, group) => owner === before[group] || owner >= few)).toBe(true);
    const sizes = Array(many).fill(0);
    for (const owner of after) sizes[owner]++;
    expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
  });
  await fc.assert(property, { seed: 10, numRuns: 20 });
});
