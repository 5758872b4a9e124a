// The commands that look at a topology or steer a running one. Each loads its code only when it is the one that runs.

import { type Command, Option } from 'commander';
import type { Finding } from '../diagnosis/index.js';
import { type RunFlags, runFlags } from './flags.js';
import { printable } from './printable.js';
import { describeFailure } from './report.js';

const ADDRESS = ['<[host:]port>', "the run's --admin address. Its token is taken from WATERSPOUT_ADMIN_TOKEN"] as const;
const CHANGES = {
  activate: "resume a running topology's spouts",
  deactivate: "pause a running topology's spouts",
  stop: 'drain a running topology, and wait until it has stopped',
};

export function addOperatingCommands(program: Command): void {
  const plan = program
    .command('plan')
    .description('show where each task would run, and how tuples would travel')
    .argument('<module>', 'as for run')
    .argument('[args...]', "the module's process.argv.slice(2)")
    .option('--mermaid', 'as a Mermaid flowchart, in place of tables')
    .action((module: string, args: string[], { mermaid, ...flags }: RunFlags & { mermaid?: true }) =>
      print(async () => (await import('./plan.js')).showPlan(module, args, flags, mermaid === true)),
    );
  // So that a command line of `run` can be planned as it is.
  for (const flag of runFlags()) plan.addOption(flag);

  program
    .command('doctor')
    .description('say what holds a running topology back, and what to do about it')
    .argument(...ADDRESS)
    .addOption(new Option('--json', 'as an array of { kind, component, evidence, advice }'))
    .action((address: string, { json }: { json?: true }) =>
      print(async () => {
        const findings = await (await import('./admin-client.js')).fetchFindings(address);
        return json ? JSON.stringify(findings, null, 2) : describeFindings(findings);
      }),
    );

  for (const [change, description] of Object.entries(CHANGES)) {
    program
      .command(change)
      .description(description)
      .argument(...ADDRESS)
      .action((address: string) =>
        print(async () => (await import('./admin-client.js')).requestChange(address, change)),
      );
  }
}

function describeFindings(findings: readonly Finding[]): string {
  const paragraphs = findings.map(
    ({ kind, component, evidence, advice }, index) =>
      `${index + 1}. ${kind}: ${JSON.stringify(component)}\n   ${evidence.replaceAll('\n', '\n   ')}\n   → ${advice}`,
  );
  return paragraphs.join('\n\n') || 'No findings.';
}

/** It exits, because a topology's module may have left a timer or a socket open. */
async function print(produce: () => Promise<string>): Promise<void> {
  const [stream, text, code] = await produce().then(
    (output) => [process.stdout, output, 0] as const,
    (error) => [process.stderr, `waterspout: ${describeFailure(error)}`, 1] as const,
  );
  stream.on('error', () => {}).write(`${printable(text.trimEnd())}\n`, () => process.exit(code));
}
