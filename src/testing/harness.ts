import type { Fields, Tuple } from '../codec/fields.js';
import { DEFAULT_STOP_MS } from '../control/coordinator.js';
import type { Metrics } from '../metrics/collector.js';
import { DEFAULT_STREAM } from '../topology/declaration.js';
import type { Named } from '../topology/streams.js';
import { LONGEST_WAIT_MS, type Rig } from './rig.js';
import { checkMilliseconds, type TestClock } from './virtual-clock.js';

/** A run under test. Each method resolves when the engine has come to rest, and rejects once the run has failed. */
export interface Harness extends AsyncDisposable {
  readonly clock: TestClock;
  /** Lets time pass: ticks, timeouts, backoff, linger and `clock.sleep` happen in their order. */
  advance(durationMs: number): Promise<void>;
  /** Lets time pass until the input has ended and every task has closed. Rejects after `timeoutMs`, by default an hour. */
  finish(options?: { timeoutMs?: number }): Promise<void>;
  /** As `App.stop`, with the deadline in virtual time. */
  stop(options?: { timeoutMs?: number }): Promise<void>;
  deactivate(): Promise<void>;
  activate(): Promise<void>;
  metrics(): Metrics;
}

/** A test of one component. */
export interface ComponentHarness<F extends Fields, S extends Named> extends Harness {
  /** All that it has emitted so far, on its default stream or a named one. */
  emitted(): Tuple<F>[];
  emitted<N extends keyof S & string>(stream: N): Tuple<S[N]>[];
}

export function createHarness(rig: Rig): Harness {
  const { coordinator, ports } = rig;
  const inputs = rig.run.graph.components.filter(({ port }) => port?.kind === 'input');
  const finish = () => {
    for (const input of inputs) ports.input(input).stop();
    return coordinator.done;
  };
  const stop = (timeoutMs: number) => {
    coordinator.stop(timeoutMs);
    return coordinator.done;
  };
  return {
    clock: rig.clock,
    advance: async (durationMs) => rig.runFor(checkMilliseconds(durationMs, "advance's duration")),
    finish: async ({ timeoutMs = LONGEST_WAIT_MS } = {}) =>
      rig.waitFor(finish, 'end', checkMilliseconds(timeoutMs, "finish's timeoutMs")),
    async stop({ timeoutMs = DEFAULT_STOP_MS } = {}) {
      checkMilliseconds(timeoutMs, "stop's timeoutMs");
      await rig.waitFor(() => stop(timeoutMs), 'stop', Infinity);
    },
    deactivate: () => rig.waitFor(() => coordinator.setActive(false), 'deactivate'),
    activate: () => rig.waitFor(() => coordinator.setActive(true), 'activate'),
    metrics: () => coordinator.collector.read(),
    [Symbol.asyncDispose]: () => rig.discard(),
  };
}

export function createComponentHarness<F extends Fields, S extends Named>(
  rig: Rig,
  id: string,
): ComponentHarness<F, S> {
  return { ...createHarness(rig), emitted: (stream: string = DEFAULT_STREAM) => rig.recorder.read<never>(id, stream) };
}
