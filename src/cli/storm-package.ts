import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { WaterspoutError } from '../base/errors.js';
import { textLogger } from '../base/text-logger.js';
import { fluxFileOf } from '../storm/package/flux-file.js';
import { jarOf } from '../storm/package/jar.js';
import { CHILD_FILE } from '../storm/package/layout.js';
import { refusalsOf } from '../storm/package/refusals.js';
import { optionsOf, type RunFlags } from './flags.js';
import { loadForStorm } from './storm-topology.js';

export interface PackageFlags extends RunFlags {
  readonly out: string;
  readonly node: string;
  readonly fluxJar?: string;
  readonly resource?: readonly string[];
  readonly external?: readonly string[];
}

/** Promises that a run here would keep. */
const REFUSED_OPTIONS = ['limits', 'peers'] as const;
/** These only tune our own threads and links. */
const IDLE_OPTIONS = ['threads', 'ringBytes', 'wait', 'transport'] as const;

/** Writes the two files, and returns the command that submits them. */
export async function packageForStorm(module: string, args: readonly string[], flags: PackageFlags): Promise<string> {
  const { out, node, fluxJar, resource = [], external = [], ...shared } = flags;
  const options = optionsOf(shared);
  const { graph, definitions, defaults, run } = await loadForStorm(module, args, options);
  const refusals = [
    ...refusalsOf(graph, definitions),
    ...REFUSED_OPTIONS.filter((name) => defaults[name]).map(
      (name) => `The option ${name} is for Storm's scheduler to set`,
    ),
  ];
  if (refusals.length > 0) {
    const list = refusals.map((refusal) => `\n- ${refusal}.`).join('');
    throw new WaterspoutError('INVALID_TOPOLOGY', `${module} cannot run on Storm:${list}`);
  }

  const launch = JSON.stringify({ args, options });
  const jar = await jarOf({ module: resolve(module), launch, resources: resource, external, fluxJar });
  const fluxFile = fluxFileOf(graph, {
    command: [node, CHILD_FILE],
    workers: Math.max(1, run.settings.workers),
    tasks: run.plan.components.map(({ tasks }) => tasks.length),
    messageTimeoutMs: run.settings.messageTimeoutMs,
  });
  const [jarPath, fluxPath] = ['jar', 'yaml'].map((type) => join(out, `${graph.name}.${type}`));
  mkdirSync(out, { recursive: true });
  writeFileSync(jarPath, jar);
  writeFileSync(fluxPath, fluxFile);

  warnOf(
    'These options have no effect on Storm',
    IDLE_OPTIONS.filter((name) => defaults[name] !== undefined),
  );
  warnOf(
    'These are not restartable, but Storm restarts any task of a worker that dies, with its memory lost',
    graph.components.filter(({ restartable }) => !restartable).map(({ id }) => id),
  );
  const withFlux = fluxJar === undefined ? ' --jars flux-core.jar' : '';
  return `storm jar ${quoted(jarPath)} org.apache.storm.flux.Flux ${quoted(fluxPath)}${withFlux}\n`;
}

function warnOf(what: string, names: readonly string[]): void {
  if (names.length > 0) textLogger('warn').warn({}, `${what}: ${names.join(', ')}`);
}

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
