import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../index.js';
import type { Child } from './child.js';

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;
const MOST_FRUITLESS_RESTARTS = 10;
/** A child that has lived this long was not broken from the start, even if it had nothing to do. */
const SETTLED_MS = 60_000;

/** One child, and the state of the protocol with it. */
export interface Session {
  readonly child: Child;
  /** Resolves when it can be given work. */
  readonly started: Promise<void>;
  /** It has got some work done. */
  readonly isFruitful: boolean;
  /** The child is gone, and will answer nothing more. */
  abandon(death: Error): void;
}

/** Keeps a task supplied with a child. */
export class Keeper<S extends Session> {
  /** Null while a child is starting. */
  session: S | null = null;
  /** Resolves once `session` is set. Rejects if there will never be another. */
  ready: Promise<S>;
  private latest!: S;
  private fruitlessRestarts = 0;

  constructor(
    private readonly context: Context,
    private readonly restartable: boolean,
    private readonly launch: () => S,
  ) {
    context.signal.addEventListener('abort', () => void this.close());
    this.ready = this.start();
  }

  async close(): Promise<void> {
    await this.latest?.child.stop();
  }

  private async start(): Promise<S> {
    const session = this.launch();
    const launchedAtMs = performance.now();
    this.latest = session;
    const death = await Promise.race([session.started, session.child.ended]);
    if (death) throw death;
    this.session = session;
    void session.child.ended.then((death) => {
      if (session.isFruitful || performance.now() - launchedAtMs > SETTLED_MS) this.fruitlessRestarts = 0;
      this.session = null;
      this.ready = this.replace(death);
      this.ready.catch(() => {});
      session.abandon(death);
    });
    return session;
  }

  private async replace(death: Error): Promise<S> {
    const { context } = this;
    context.signal.throwIfAborted();
    if (!this.restartable || this.fruitlessRestarts === MOST_FRUITLESS_RESTARTS) {
      const why = this.restartable
        ? `It was restarted ${MOST_FRUITLESS_RESTARTS} times in a row, and got nothing done`
        : 'To have it replaced, make the component restartable';
      context.abort(new Error(`${death.message}\n${why}`));
      throw death;
    }
    context.log.warn({}, `Restarting, because ${death.message}`);
    context.counter('child_restarts').add();
    const pauseMs = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.fruitlessRestarts++);
    await sleep(pauseMs, undefined, { signal: context.signal });
    return this.start().catch((error) => this.replace(error));
  }
}
