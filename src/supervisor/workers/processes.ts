import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '../../base/clock.js';
import { packageRoot } from '../../base/package-root.js';
import { messageOf } from '../../base/preview.js';
import type { TransportSettings } from '../../base/settings.js';
import type { Identity } from '../../link/socket-types.js';
import type { GraphDescription } from '../../topology/describe.js';
import { flagsForProcess } from '../node-flags.js';
import type { Cgroups } from './cgroups.js';
import type { Staffing } from './cluster.js';
import { newIdentity } from './protocol.js';

/** All that a new worker process is told, over its private channel to the host. The secret goes nowhere else. */
export interface Summons {
  readonly identity: Identity;
  readonly transport: TransportSettings;
  readonly host: { readonly worker: number; readonly port: number; readonly incarnation: number };
}

interface Child {
  readonly process: ChildProcess;
  readonly incarnation: number;
  /** How it ended, once its cgroups are gone too. */
  readonly ended: Promise<string>;
  hasConnected: boolean;
}

/** A process whose connection has ended is about to exit, or else is stuck. */
const EXIT_MS = 1000;

/** The worker processes that the host starts on its own machine. */
export class Processes implements Staffing {
  private readonly children = new Map<number, Child>();

  constructor(
    private readonly description: GraphDescription,
    private readonly cgroups: Cgroups,
    private readonly summonsFor: (identity: Identity) => Summons,
    /** A process has ended before it connected, or was ended for taking too long. */
    private readonly onStillborn: (worker: number, message: string) => void,
  ) {}

  summon(worker: number, timeoutMs: number): void {
    if (this.children.has(worker)) return;
    const identity = newIdentity(this.description, worker);
    const process = fork(join(packageRoot(), 'dist', 'worker.js'), globalThis.process.argv.slice(2), {
      execArgv: flagsForProcess(),
      stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    });
    const ended = this.watch(process, this.summonsFor(identity));
    const child = { process, incarnation: identity.incarnation, ended, hasConnected: false };
    this.children.set(worker, child);
    let lateness: string | undefined;
    const cancelDeadline = systemClock.after(timeoutMs, () => {
      if (child.hasConnected) return;
      lateness = `had not connected after ${timeoutMs} ms, and was killed. If it is only slow, raise the option loadTimeoutMs`;
      process.kill('SIGKILL');
    });
    void ended.then((how) => {
      cancelDeadline();
      if (child.hasConnected) return;
      this.children.delete(worker);
      this.onStillborn(worker, `${nameOf(worker, child)} ${lateness ?? how}`);
    });
  }

  admits(worker: number, incarnation: number): boolean {
    const child = this.children.get(worker);
    if (child?.incarnation !== incarnation || child.hasConnected) return false;
    child.hasConnected = true;
    return true;
  }

  async explainLoss(worker: number, reason: string): Promise<string> {
    const child = this.children.get(worker);
    if (child === undefined) return `Worker ${worker} was dismissed`;
    await Promise.race([child.ended, sleep(EXIT_MS, null, { ref: false })]);
    const wasAlive = child.process.exitCode === null && child.process.signalCode === null;
    const how = await kill(child);
    if (this.children.get(worker) === child) this.children.delete(worker);
    const isOurDoing = wasAlive && how === describeExit(null, 'SIGKILL');
    return `${nameOf(worker, child)} ${isOurDoing ? `stopped answering (${reason}), and was killed` : how}`;
  }

  /** Its tasks have closed and their output is written, or else they are past their deadline. */
  async dismiss(worker: number): Promise<void> {
    const child = this.children.get(worker);
    if (child === undefined) return;
    child.hasConnected = true;
    this.children.delete(worker);
    await kill(child);
  }

  async dismissAll(): Promise<void> {
    await Promise.all([...this.children.keys()].map((worker) => this.dismiss(worker)));
    await this.cgroups.close();
  }

  /** A process loads none of the topology before its summons, so that waits until the limits hold. */
  private async watch(process: ChildProcess, summons: Summons): Promise<string> {
    const exited = new Promise<string>((resolve) => {
      process.on('error', (error) => process.pid === undefined && resolve(`could not be started: ${messageOf(error)}`));
      process.on('exit', (code, signal) => resolve(describeExit(code, signal)));
    });
    if (process.pid === undefined) return exited;
    const cell = this.cgroups.newCell();
    try {
      await cell.create(process.pid);
      process.send(summons);
      const how = await exited;
      return (process.signalCode === 'SIGKILL' && cell.explainKill()) || how;
    } catch (error) {
      process.kill('SIGKILL');
      await exited;
      return `could not be started: ${messageOf(error)}`;
    } finally {
      await cell.remove();
    }
  }
}

function describeExit(code: number | null, signal: string | null): string {
  return signal === null ? `exited with code ${code}` : `was ended by ${signal}`;
}

function kill(child: Child): Promise<string> {
  child.process.kill('SIGKILL');
  return child.ended;
}

function nameOf(worker: number, { process }: Child): string {
  return process.pid === undefined ? `Worker ${worker}` : `Worker ${worker} (process ${process.pid})`;
}
