import { Command, InvalidArgumentError, type Option } from 'commander';
import { optionsOf, type RunFlags, runFlags } from '../flags.js';
import { type FluxOptions, fluxFlags } from '../flux.js';
import { type Sweep, sweepParser } from './sweep.js';

export interface BenchFlags extends FluxOptions {
  readonly sweep?: readonly Sweep[];
  readonly warmUpMs: number;
  readonly measureMs: number;
  readonly runs: number;
  readonly patienceMs: number;
  readonly maxP99Ms?: number;
  readonly json?: string;
  readonly svg?: string;
  readonly log?: string;
}

const DAY_MS = 86_400_000;
const PEER_FLAGS = ['peers', 'index'];

export function benchCommand(): Command {
  const settings = runFlags().filter(setsOption);
  const command = new Command('bench')
    .summary('measure a topology under several settings')
    .description('Measures throughput and latency under each setting, in a fresh process, and names the best.')
    .usage('<module> [args...] --sweep <name=a,b,c> [options]')
    .argument('<module>', 'as for waterspout run')
    .argument('[args...]', 'as for waterspout run')
    .showHelpAfterError("(waterspout bench --help lists the flags. Put the module's own flags after --.)")
    .option(
      '--sweep <name=a,b,c>',
      'an option below, parallelism.COMPONENT or params.KEY, and its values; repeat it for every combination',
      sweepParser(settings),
    )
    .option('--warm-up-ms <ms>', 'how long each run goes before it is measured', numberFrom(0), 5000)
    .option('--measure-ms <ms>', 'how long it is then measured', numberFrom(1), 2000)
    .option('--runs <count>', 'runs of each setting, of which the median is reported', parseRuns, 3)
    .option('--patience-ms <ms>', 'how much longer a run may take to start and stop', numberFrom(1), 60_000)
    .option('--max-p99-ms <ms>', 'the best setting must keep its p99 within this', numberFrom(0))
    .option('--json <file>', 'write the results as JSON; with -, to standard output in place of the table')
    .option('--svg <file>', 'write a plot')
    .option('--log <file>', 'append what the topology prints and logs, which is otherwise dropped');
  const fluxNames = fluxFlags().map((flag) => flag.name());
  for (const flag of [...settings, ...runFlags().filter((each) => fluxNames.includes(each.name()))])
    command.addOption(flag.helpGroup('Options of the topology, as for waterspout run:'));

  return command.action(async (module: string, args: string[], flags: BenchFlags & Record<string, unknown>) => {
    const given = settings.map((flag) => flag.attributeName()).filter((name) => flags[name] !== undefined);
    const { bench } = await import('./bench.js');
    await bench(module, args, flags, Object.fromEntries(given.map((name) => [name, flags[name]])));
  });
}

/** Not those that are about the command `run` itself, nor about peers, which are started one by one. */
function setsOption(flag: Option): boolean {
  const options = optionsOf({ [flag.attributeName()]: {} } as unknown as RunFlags);
  return Object.keys(options).length > 0 && !PEER_FLAGS.includes(flag.name());
}

function numberFrom(least: number): (text: string) => number {
  return (text) => {
    if (text.trim() !== '' && Number(text) >= least && Number(text) <= DAY_MS) return Number(text);
    throw new InvalidArgumentError(`It must be a number of milliseconds from ${least} to ${DAY_MS} (a day).`);
  };
}

function parseRuns(text: string): number {
  if (/^[1-9]\d{0,2}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1 to 999.');
}
