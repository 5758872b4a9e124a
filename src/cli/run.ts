import { inspect } from 'node:util';
import type { AdminServer } from '../admin/index.js';
import { systemClock } from '../base/clock.js';
import { textLogger } from '../base/text-logger.js';
import type { DrpcServer } from '../drpc/index.js';
import { type App, start } from '../index.js';
import { startAdmin } from './admin.js';
import { checkDrpc, startDrpc } from './drpc.js';
import { optionsOf, type RunFlags } from './flags.js';
import { loadRunnable } from './flux.js';
import { actAsModule } from './module-arguments.js';
import { OwnOutput } from './own-output.js';
import { canShowProgress, ProgressLine } from './progress.js';
import { describeFailure } from './report.js';
import { exitCodeOf, handleSignals, releaseSignals, type StopSignal } from './signals.js';

/** How long tasks get to close once nobody reads their results. */
const CLOSED_PIPE_GRACE_MS = 1000;

/** One `waterspout run`, from loading the module to the end of the process. */
export class Run {
  private readonly output = new OwnOutput((error) => this.onOutputLost(error));
  private progress: ProgressLine | undefined;
  /** Unset while the module loads. */
  private starting: Promise<App> | undefined;
  private admin: AdminServer | undefined;
  private drpc: DrpcServer | undefined;
  private pipeClosedAtMs: number | undefined;
  private hasStarted = false;
  private stopping = false;
  private exiting = false;
  private failed = false;

  constructor(private readonly flags: RunFlags) {}

  begin(module: string, args: readonly string[]): void {
    const { path, url } = actAsModule(module, args);
    if (canShowProgress(args)) this.progress = new ProgressLine();
    handleSignals((signal) => this.onSignal(signal));
    process.on('uncaughtException', (error) => {
      if (process.listenerCount('uncaughtException') === 1) this.fail(error);
    });
    process.on('beforeExit', () => this.fail(`${path} awaits a promise that nothing is left to settle.`));
    this.exitAfter(this.runToEnd(url));
  }

  private async runToEnd(moduleUrl: string): Promise<void> {
    const logger = textLogger(this.flags.logLevel);
    const { topology, options } = await loadRunnable(moduleUrl, this.flags, optionsOf(this.flags), logger);
    const { admin, drpc, dryRun, stopTimeoutMs } = this.flags;
    if (drpc) await checkDrpc(topology, drpc);
    if (this.exiting) return;
    if (dryRun) {
      if (admin !== undefined) (await import('../admin/options.js')).checkAdminOptions({ listen: admin });
      const { describePlan } = await import('./plan.js');
      return void process.stdout.write(`${describePlan(topology, options)}\n`);
    }
    const started = Promise.withResolvers<App>();
    // First, so that a port in use costs no input, and the probes are answered while peers meet.
    if (admin !== undefined) this.admin = await startAdmin(started.promise, admin, stopTimeoutMs, logger);
    if (this.exiting) return;
    this.starting = start(topology, options);
    const app = await this.starting;
    started.resolve(this.output.follow(app));
    this.hasStarted = true;
    if (drpc) this.drpc = await startDrpc(app, topology, drpc, logger);
    this.progress?.follow(app);
    await app.done;
  }

  private onSignal(signal: StopSignal): boolean {
    if (this.exiting) return false;
    this.progress?.stop();
    const again = signal === 'SIGINT' ? 'Press Ctrl-C again' : 'Send it again';
    say(`${signal}: the input was cut short. Finishing what was read. ${again} to quit at once.`);
    process.exitCode = exitCodeOf(signal);
    this.stop();
    return true;
  }

  private onOutputLost(error: NodeJS.ErrnoException): void {
    if (error.code !== 'EPIPE') {
      this.fail(`The results could not be written: ${error.message}`);
    } else if (this.pipeClosedAtMs === undefined) {
      this.pipeClosedAtMs = systemClock.now();
      this.stop();
      systemClock.after(CLOSED_PIPE_GRACE_MS, () => this.exit());
    } else if (systemClock.now() - this.pipeClosedAtMs > CLOSED_PIPE_GRACE_MS) {
      // A task on this thread prints on and on, and gives the timer no turn.
      process.exit();
    }
  }

  private stop(): void {
    if (!this.stopping) this.exitAfter(this.drain());
    this.stopping = true;
  }

  private async drain(): Promise<void> {
    // A peer may be waiting for others that never come, and those that have come can bear its loss.
    if (!this.starting || (this.flags.peers && !this.hasStarted)) return;
    const timeoutMs = this.flags.stopTimeoutMs;
    const cancel = systemClock.after(timeoutMs, () => this.fail(`Tasks were still opening after ${timeoutMs} ms.`));
    const app = await this.starting.finally(cancel);
    await app.stop({ timeoutMs });
  }

  private exitAfter(work: Promise<void>): void {
    work.then(
      () => this.exit(),
      (error) => this.fail(error),
    );
  }

  /** Only the first failure is told, since the others follow from it. */
  private fail(error: unknown): void {
    if (this.failed) return;
    this.failed = true;
    say(this.flags.logLevel === 'debug' ? inspect(error, { depth: 8 }) : describeFailure(error));
    process.exitCode = 1;
    this.exit();
  }

  /** Explicit, because the module may have left a timer or a socket open. */
  private async exit(): Promise<void> {
    if (this.exiting) return;
    this.exiting = true;
    this.progress?.stop();
    await Promise.all([this.drpc?.close(), this.admin?.close()]);
    await this.output.flush();
    releaseSignals();
    process.exit();
  }
}

function say(message: string): void {
  process.stderr.write(`waterspout: ${message}\n`);
}
