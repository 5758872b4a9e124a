// The commands that look at a topology or steer a running one. Each loads its code only when it is the one that runs.

import { type Command, Option } from 'commander';
import type { Change } from '../base/options.js';
import type { Finding } from '../diagnosis/index.js';
import { deadlineFlag, type RunFlags, runFlags, sizeFlags } from './flags.js';
import { print } from './print.js';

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

  const rebalance = program
    .command('rebalance')
    .description("change a running topology's numbers of tasks, threads and workers")
    .argument(...ADDRESS)
    .action((address: string, { timeoutMs, ...change }: Change & { timeoutMs: number }) =>
      print(async () => (await import('./admin-client.js')).requestRebalance(address, change, timeoutMs)),
    );
  // With no environment variables: those that the run was started with would undo an earlier rebalance.
  for (const flag of sizeFlags()) rebalance.addOption(flag);
  rebalance.addOption(deadlineFlag('--timeout-ms <ms>', 'how long it may take before it is called off'));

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
