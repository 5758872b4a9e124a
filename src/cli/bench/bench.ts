// One `waterspout bench`: runs every setting, and writes the report.

import { accessSync, constants, openSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { checkOptions } from '../../base/check-options.js';
import { invalidOption } from '../../base/option-rules.js';
import { messageOf } from '../../base/preview.js';
import { optionsOf, type RunFlags } from '../flags.js';
import { describeFailure } from '../report.js';
import { exitCodeOf, handleSignals } from '../signals.js';
import type { BenchFlags } from './command.js';
import type { Reading } from './reading.js';
import { bestOf, isMeasured, type Report, type Result, summarize } from './results.js';
import { type Flags, labelOf, settingsOf } from './sweep.js';
import { formatFigure, formatTable } from './table.js';
import { runTrial, type Supervision, type Trial } from './trial.js';

interface Entry {
  readonly values: readonly string[];
  readonly trial: Trial;
  readonly readings: Reading[];
  error?: string;
}

const STANDARD_STREAM = '-';

/** `given` are the flags that hold for every setting. */
export async function bench(module: string, args: readonly string[], flags: BenchFlags, given: Flags): Promise<void> {
  const interruption = new AbortController();
  handleSignals((signal) => {
    say(`${signal}: reporting what was measured so far.`);
    process.exitCode = exitCodeOf(signal);
    interruption.abort();
    return true;
  });
  // A reader that has left must not cost the files their results.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    checkFiles([module, ...args], flags);
    const entries = entriesOf(resolve(module), args, flags, given);
    const log = flags.log === undefined ? 'ignore' : openSync(flags.log, 'a');
    const report = await measure(entries, flags, { log, patienceMs: flags.patienceMs, signal: interruption.signal });
    if (!report.results.every(isMeasured)) process.exitCode ??= 1;
    if (report.results.some(isMeasured)) await write(report, flags);
  } catch (error) {
    say(describeFailure(error));
    process.exitCode = 1;
  }
}

/** Before the first run, so that a slip wastes none. */
function checkFiles(inputs: readonly string[], { json, svg, log, filter }: BenchFlags): void {
  if (inputs.includes(STANDARD_STREAM)) {
    throw invalidOption('Standard input can be read only once, and bench runs the topology many times. Give it a file');
  }
  const taken = inputs.concat(filter ?? []).map((input) => resolve(input));
  for (const [flag, path] of Object.entries({ json: json === STANDARD_STREAM ? undefined : json, svg, log })) {
    if (path === undefined) continue;
    try {
      if (path === STANDARD_STREAM) throw new Error('only --json can go to standard output');
      if (taken.includes(resolve(path))) throw new Error('the command uses that file for something else');
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) throw new Error('it is a folder');
      accessSync(stats ? path : dirname(path), constants.W_OK);
    } catch (error) {
      throw invalidOption(`--${flag} cannot write ${path}: ${messageOf(error)}`);
    }
    taken.push(resolve(path));
  }
}

function entriesOf(module: string, args: readonly string[], flags: BenchFlags, given: Flags): Entry[] {
  const timing = { warmUpMs: flags.warmUpMs, measureMs: flags.measureMs };
  const flux = { filter: flags.filter, envFilter: flags.envFilter, resources: flags.resources };
  return settingsOf(flags.sweep ?? [], given).map((setting) => {
    const options = optionsOf(setting.flags as unknown as RunFlags);
    checkOptions(options, null);
    return { values: setting.values, trial: { module, args, flux, options, timing }, readings: [] };
  });
}

/** In rounds, so that a machine whose speed drifts favours no setting. One that has failed is not run again. */
async function measure(entries: readonly Entry[], flags: BenchFlags, supervision: Supervision): Promise<Report> {
  const sweeps = (flags.sweep ?? []).map(({ name }) => name);
  const turns = Array.from({ length: flags.runs }, () => entries).flat();
  let topology: string | undefined;
  for (const [index, entry] of turns.entries()) {
    if (entry.error !== undefined) continue;
    const outcome = await runTrial(entry.trial, supervision);
    if (supervision.signal.aborted) break;
    const heading = `[${index + 1}/${turns.length}] ${labelOf(sweeps, entry.values)}`;
    if ('error' in outcome) {
      const isKnown = entries.some(({ error }) => error === outcome.error);
      say(`${heading} failed${isKnown ? ' likewise.' : `: ${outcome.error}`}`);
      entry.error = outcome.error;
    } else {
      say(`${heading}: ${formatFigure(outcome.reading.tuplesPerSecond)} tuples/s`);
      entry.readings.push(outcome.reading);
      topology ??= outcome.topology;
    }
  }
  const results = entries.flatMap(({ values, readings, error }): Result[] => {
    if (error !== undefined) return [{ values, error }];
    return readings.length > 0 ? [summarize(values, readings)] : [];
  });
  const maxP99Ms = flags.maxP99Ms ?? null;
  return { topology: topology ?? '', sweeps, results, maxP99Ms, best: bestOf(results, maxP99Ms) };
}

async function write(report: Report, { json, svg }: BenchFlags): Promise<void> {
  const text = `${JSON.stringify(report, null, 2)}\n`;
  process.stdout.write(json === STANDARD_STREAM ? text : formatTable(report));
  if (json !== undefined && json !== STANDARD_STREAM) writeFileSync(json, text);
  if (svg !== undefined) writeFileSync(svg, (await import('./plot.js')).plot(report));
}

function say(message: string): void {
  process.stderr.write(`waterspout: ${message}\n`);
}
