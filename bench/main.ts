// npm run bench -- [SUITE…] [--json FILE] [--case SUBSTRING] [--subject SUBSTRING] [--runs N]

import { writeFileSync } from 'node:fs';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { withSubjects } from './harness/case.js';
import { compileSubjects } from './harness/compile.js';
import { describeMachine, formatResult, rowsOf } from './harness/report.js';
import { runCase } from './harness/runner.js';
import { releaseShared } from './harness/shared.js';
import { suites } from './suites/index.js';

interface Flags {
  json?: string;
  case?: string;
  subject?: string;
  runs?: number;
}

function parseRuns(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

async function run(names: string[], flags: Flags, command: Command): Promise<void> {
  const all = (names.length > 0 ? names : Object.keys(suites)).flatMap((suite) =>
    suites[suite].map((one) => ({ suite, one })),
  );
  const exact = all.filter(({ one }) => one.name === flags.case);
  const named = exact.length > 0 ? exact : all.filter(({ one }) => one.name.includes(flags.case ?? ''));
  if (named.length === 0) {
    command.error(`No case has "${flags.case}" in its name:\n${all.map(({ one }) => `  ${one.name}`).join('\n')}`);
  }
  const chosen = named
    .map(({ suite, one }) => ({ suite, one: withSubjects(one, (name) => name.includes(flags.subject ?? '')) }))
    .filter(({ one }) => Object.keys(one.subjects).length > 0);
  if (chosen.length === 0) command.error(`No subject of those cases has "${flags.subject}" in its name.`);
  const rows: unknown[] = [];
  const save = () => flags.json && writeFileSync(flags.json, `${JSON.stringify(rows, null, 2)}\n`);
  // Before the first case and after each, so that neither a bad path nor Ctrl-C wastes a run.
  save();
  await compileSubjects();
  console.log(describeMachine());
  for (const [index, { suite, one }] of chosen.entries()) {
    console.log(`\n${suite}: ${one.name}`);
    try {
      const result = await runCase(one, flags.runs);
      console.log(formatResult(result));
      rows.push(...rowsOf(suite, result));
    } catch (error) {
      console.error(error);
      process.exitCode = 1;
    }
    save();
    if (chosen[index + 1]?.suite !== suite) await releaseShared();
  }
}

await new Command('npm run bench --')
  .description('Runs Waterspout and its peers in turn. A wrong answer fails the run; a missed bar does not.')
  .addArgument(new Argument('[suites...]', 'all, if none is named').choices(Object.keys(suites)))
  .option('--json <file>', 'write the medians as an array of { suite, case, subject, value, unit }')
  .option('--case <substring>', 'run only the case with this name, or else those with this in theirs')
  .option('--subject <substring>', 'run only the subjects with this in their name')
  .option('--runs <n>', "measured runs of each subject, in place of the case's own number", parseRuns)
  .action(run)
  .parseAsync();
