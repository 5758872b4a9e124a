// npm run soak -- [MINUTES [SEED]]
// Plays whole rounds of faults until the time is up. The seed decides the faults, and not how threads interleave.
// SOAK_TRACE=1 prints each as it comes. It needs Linux.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tsImport } from 'tsx/esm/api';
import { dealRound } from './faults.mjs';
import { FEWEST_SAMPLES, trendsOf } from './resources.mjs';
import { Soak } from './soak.mjs';

const LINES_KEPT = 20;

const [minutes = 30, seed = Math.floor(Math.random() * 1e6), ...extra] = process.argv.slice(2).map(Number);
if (!(minutes > 0 && Number.isSafeInteger(seed)) || extra.length > 0) {
  console.error('Give minutes above 0, and a whole number as the seed: npm run soak -- 30 7');
  process.exit(2);
}

const { Dice } = await tsImport('../simulation/dice.ts', import.meta.url);
const dice = new Dice(seed);
const folder = mkdtempSync(join(tmpdir(), 'waterspout-soak-'));
const soak = new Soak(folder, trace, fail);
const faults = new Map();
let recent = [];

function trace(text) {
  const line = `${(performance.now() / 1000).toFixed(2)} s  ${text}`;
  recent = [...recent, line].slice(-LINES_KEPT);
  if (process.env.SOAK_TRACE) console.log(line);
}

function fail(error) {
  console.error(`${recent.join('\n')}\n\nThe soak with seed ${seed} failed:`, error);
  process.exit(1);
}

/** Prints it, and returns whether all is flat. */
function summarize() {
  const { traffic, samples, refusals, longestRebalanceMs } = soak;
  console.log(
    `Faults: ${[...faults]
      .sort()
      .map(([name, count]) => `${name} ${count}`)
      .join(', ')}.`,
  );
  console.log(
    `The longest rebalance took ${longestRebalanceMs.toFixed(0)} ms, and a loss made ${refusals} be refused.`,
  );
  for (const { name, ackedBelow, exact, repeated } of Object.values(traffic.ledgers)) {
    const others = name === 'questions' ? `${traffic.lostCalls} were rejected` : `${repeated} were repeated`;
    console.log(`${name}: ${ackedBelow} settled. ${exact} were clear of any loss, and exact. Of the rest, ${others}.`);
  }
  if (samples.host.length < FEWEST_SAMPLES) {
    console.log(
      `Resources were not judged: that takes ${FEWEST_SAMPLES} rounds, and there were ${samples.host.length}.`,
    );
    return true;
  }
  const trends = Object.entries(samples).map(([name, each]) => [name, trendsOf(each)]);
  const describe = ({ figure, early, late, isFlat }) =>
    `${figure} ${Math.round(early)} to ${Math.round(late)}${isFlat ? '' : ' (GROWS)'}`;
  for (const [name, figures] of trends) console.log(`${name}: ${figures.map(describe).join(', ')}.`);
  return trends.every(([, figures]) => figures.every(({ isFlat }) => isFlat));
}

process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
process.on('exit', () => {
  // A stopped worker would not see its host go.
  for (const worker of soak.pids.keys()) soak.signal(worker, 'SIGKILL');
  rmSync(folder, { recursive: true, force: true });
});

console.log(`Soaking for ${minutes} minutes, with seed ${seed}.`);
try {
  const endMs = performance.now() + minutes * 60_000;
  await soak.start();
  for (let round = 1; round === 1 || performance.now() < endMs; round++) {
    for (const fault of dealRound(dice, round)) {
      await soak.endure(fault, dice.split());
      faults.set(fault.name, (faults.get(fault.name) ?? 0) + 1);
    }
    await soak.sample();
  }
  await soak.stop();
} catch (error) {
  fail(error);
}
if (summarize()) console.log('Nothing was lost, and nothing hung.');
else process.exitCode = 1;
