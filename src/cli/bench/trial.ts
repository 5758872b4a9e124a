import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Options } from '../../base/options.js';
import type { FluxOptions } from '../flux.js';
import type { Reading, Timing } from './reading.js';

/** One run of one setting. */
export interface Trial {
  readonly module: string;
  readonly args: readonly string[];
  readonly flux: FluxOptions;
  readonly options: Options;
  readonly timing: Timing;
}

export type Outcome = { readonly topology: string; readonly reading: Reading } | { readonly error: string };

export interface Supervision {
  /** Where all that it prints goes. */
  readonly log: number | 'ignore';
  readonly patienceMs: number;
  readonly signal: AbortSignal;
}

/** `trial-main.ts`, as it is built. */
const MAIN = fileURLToPath(new URL('bench-trial.js', import.meta.url));

/** Runs it in a fresh process, which is gone when this resolves, with those that it has started. */
export async function runTrial(trial: Trial, { log, patienceMs, signal }: Supervision): Promise<Outcome> {
  // Detached, so that Ctrl-C reaches the command alone, and the run does not seem to have failed.
  const child = fork(MAIN, { stdio: ['ignore', log, log, 'ipc'], serialization: 'advanced', detached: true });
  let outcome: Outcome | undefined;
  const end = (found: Outcome) => {
    outcome ??= found;
    child.kill('SIGKILL');
  };
  const interrupt = () => end({ error: 'It was interrupted.' });
  const deadline = setTimeout(
    () => end({ error: `It was still running ${patienceMs} ms after its time. To wait longer, raise --patience-ms.` }),
    trial.timing.warmUpMs + trial.timing.measureMs + patienceMs,
  );
  signal.addEventListener('abort', interrupt);
  child.on('message', (message) => {
    if (isOutcome(message)) end(message);
  });
  // If it cannot be sent, the exit says why.
  child.send(trial, () => {});
  try {
    const [code, killedBy] = await once(child, 'exit');
    const how = killedBy ? `was killed by ${killedBy}` : `exited with code ${code}`;
    return outcome ?? { error: `Its process ${how}. --log FILE keeps what it printed.` };
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener('abort', interrupt);
    if (child.pid !== undefined) killGroup(child.pid);
  }
}

/** What is left of one run would take cores from the next. */
function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // Nothing was left.
  }
}

/** The module may send messages of its own, such as the 'ready' that process managers wait for. */
function isOutcome(message: unknown): message is Outcome {
  return ['reading', 'error'].some((key) => key in Object(message));
}
