import { inspect } from 'node:util';
import { Topology } from '../../src/topology/topology.js';
import { FIELDS } from './actor.js';
import { BoltActor } from './bolt-actor.js';
import { Dice } from './dice.js';
import { FAULTS, planFaults } from './faults.js';
import { Ledger } from './ledger.js';
import { choose, mayFailToOpen } from './rebalances.js';
import { createScenario, type Scenario } from './scenario.js';
import { SpoutActor } from './spout-actor.js';
import { World } from './world.js';

const OUTLETS = { output: FIELDS, streams: { side: FIELDS, direct: FIELDS } };
const MOST_LISTED = 5;

export function planOf(seed: number) {
  const dice = new Dice(seed);
  return { dice, scenario: createScenario(dice.split()), faults: planFaults(dice.split()) };
}

/** Plays one seed, and returns its ledger. Throws if the engine broke a promise. */
export async function simulate(seed: number, log?: (text: string) => void): Promise<Ledger> {
  const { dice, scenario, faults } = planOf(seed);
  log?.(inspect({ scenario, faults }, { depth: null, breakLength: 160, compact: 5 }));
  const world = new World(dice);
  const ledger = new Ledger(world);
  const scheduleFaults = () => {
    for (const { name, afterMs } of faults) {
      world.host.after(afterMs, () => {
        if (FAULTS[name].needsCables && world.crew.cables.length === 0) return;
        ledger.note(name);
        ledger.mayHaveLost ||= FAULTS[name].loses === true;
        FAULTS[name].strike(world, dice, ledger);
      });
    }
  };
  const options = { ...scenario.options, onFailure: () => ledger.note('onFailure') };
  try {
    const error = await world.play(buildTopology(scenario, ledger), options, scheduleFaults);
    const isExcused = [...ledger.seen.keys()].some((name) => FAULTS[name]?.excuses?.test(error?.message));
    ledger.check(error === null || isExcused, () => `the run failed: ${error.stack}`);
    ledger.audit(error === null);
    if (error === null) ledger.note(ledger.mayHaveLost ? 'recovery' : 'clean end');
  } catch (error) {
    ledger.violations.push(error.stack);
  }
  if (ledger.violations.length === 0) return ledger;
  const replay = `To replay it: npm run simulate -- ${seed}`;
  throw new Error([`Seed ${seed} failed. ${replay}`, ...ledger.violations.slice(0, MOST_LISTED)].join('\n'));
}

function buildTopology(scenario: Scenario, ledger: Ledger): Topology {
  const topology = new Topology('simulation', import.meta.url);
  const handles = new Map();
  for (const spec of scenario.spouts) {
    const open = (context, out) => {
      mayFailToOpen(ledger, out);
      return new SpoutActor(scenario, ledger, context, out).open(spec, out);
    };
    handles.set(spec.id, topology.spout(spec.id, { ...OUTLETS, ...spec.definition, open }));
  }
  for (const spec of scenario.bolts) {
    const open = async (context, out) => {
      mayFailToOpen(ledger, out);
      const actor = new BoltActor(scenario, ledger, context, out);
      const bolt = actor.open(spec);
      await actor.pause();
      return bolt;
    };
    handles.set(spec.id, topology.bolt(spec.id, { ...OUTLETS, ...spec.definition, inputs: [], open }));
  }
  for (const { id, inputs, tagsInputs } of scenario.bolts) {
    for (const { from, stream, grouping } of inputs) {
      const subscription = subscribe(handles.get(from).stream(stream), grouping);
      handles.get(id).addInput(tagsInputs ? subscription.as(`${from} ${stream}`) : subscription);
    }
  }
  for (const { id, hasDeadLetters } of scenario.spouts)
    if (hasDeadLetters) addGraveyard(topology, handles.get(id), ledger);
  return topology;
}

function subscribe(stream, grouping: string) {
  if (grouping === 'fields' || grouping === 'partialKey') return stream[`${grouping}Grouping`]('key');
  if (grouping !== 'custom') return stream[`${grouping}Grouping`]();
  return stream.customGrouping(({ uid }, tasks) => choose(uid, tasks));
}

function addGraveyard(topology: Topology, spout, ledger: Ledger): void {
  topology.bolt(`graveyard of ${spout.id}`, {
    inputs: [spout.deadLetters.shuffleGrouping()],
    restartable: true,
    open: () => ({
      execute({ tuple }) {
        ledger.note('dead letter');
        ledger.emissions[tuple.uid].root.isBuried = true;
      },
    }),
  });
}
