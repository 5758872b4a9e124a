import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Subject } from './case.js';
import { subjectPath } from './paths.js';

/** A subject that takes longer has hung. */
const PATIENCE_MS = 300_000;

export interface Finished {
  readonly stdout: string;
  readonly stderr: string;
  /** On the system's monotonic clock, which the process can read too. */
  readonly launchedAtNs: bigint;
  readonly elapsedSeconds: number;
}

/** Runs Node with these arguments. Rejects, with its standard error, unless it exits with 0. */
export async function launch(args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<Finished> {
  const launchedAtNs = process.hrtime.bigint();
  const output = await promisify(execFile)(process.execPath, args, {
    env: { ...process.env, ...env },
    maxBuffer: Infinity,
    timeout: PATIENCE_MS,
    killSignal: 'SIGKILL',
  }).catch((error) => {
    throw new Error(`${error.signal ?? `Exit code ${error.code}`}. ${error.message}`);
  });
  return { ...output, launchedAtNs, elapsedSeconds: Number(process.hrtime.bigint() - launchedAtNs) / 1e9 };
}

/** A subject that times and checks itself: a module in bench/subjects/ that exports `measure(params)`. */
export function trial<Params>(module: string, params: Params, env: NodeJS.ProcessEnv = {}): Subject {
  return async () => {
    const { stdout } = await launch([subjectPath('trial'), subjectPath(module), JSON.stringify(params)], env);
    return JSON.parse(stdout);
  };
}
