#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { benchCommand } from './bench/command.js';
import { type RunFlags, runFlags } from './flags.js';
import { addOperatingCommands } from './operate.js';
import { Run } from './run.js';
import { stormCommand } from './storm.js';

const { version, description } = createRequire(import.meta.url)('waterspout/package.json');

const program = new Command('waterspout').description(description).version(version);

const run = program
  .command('run')
  .summary('run a topology')
  .description('Runs a topology until its input ends. Results go to standard output, and all else to standard error.')
  .usage('<module> [args...] [options]')
  .argument('<module>', 'a TypeScript or JavaScript file whose default export is the topology, or a Flux .yaml file')
  .argument('[args...]', "the module's process.argv.slice(2); put those that begin with a dash after --")
  .showHelpAfterError("(waterspout run --help lists the flags. Put the module's own flags after --.)")
  .action((module: string, args: string[], flags: RunFlags) => new Run(flags).begin(module, args));
for (const flag of runFlags()) run.addOption(flag);

addOperatingCommands(program);
program.addCommand(benchCommand());

program.addCommand(stormCommand());

program.parse();
