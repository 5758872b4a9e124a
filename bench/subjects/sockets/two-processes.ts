// A subject's `measure` receives, and starts a second process of the same subject to send.

import { launch } from '../../harness/launch.js';
import { assertAllArrived, type Sample, sampleMaker, Tally, type Workload } from '../shared/samples.js';
import { steadyRate, type Timing } from '../shared/steady-rate.js';

export interface SocketParams extends Workload, Timing {
  readonly secret?: string;
  /** Set in the sending process. */
  readonly port?: number;
}

export interface Receiving {
  readonly port: number;
  /** Resolves after the last tuple. */
  readonly ended: Promise<unknown>;
}

/** The sender goes on for this long after the measurement should be over. */
const MARGIN_MS = 150;

/** True once a sender that starts now has sent for long enough. */
export function sendingTime({ warmUpMs, measureMs }: Timing): () => boolean {
  const endMs = performance.now() + warmUpMs + measureMs + MARGIN_MS;
  return () => performance.now() > endMs;
}

/** Runs this subject in a second process, and returns what its `measure` does. */
export async function launchTwin(params: object): Promise<number> {
  const [, trial, subject] = process.argv;
  return JSON.parse((await launch([trial, subject, JSON.stringify(params)])).stdout);
}

/** Returns how many tuples it sent. */
export async function runSender(params: SocketParams, { port, ended }: Receiving): Promise<number> {
  const [sent] = await Promise.all([launchTwin({ ...params, port }), ended]);
  return sent;
}

/** The steady rate from the first tuple on. */
export async function rateOnceStarted(timing: Timing, readCount: () => number): Promise<number> {
  while (readCount() === 0) await new Promise((resolve) => setTimeout(resolve, 1));
  return steadyRate(timing, readCount);
}

export interface SamplePeer<Params> {
  receive(params: Params, tally: Tally): Promise<Receiving>;
  /** Returns how many it sent. */
  send(params: Params, port: number, sampleOf: (id: number) => Sample): Promise<number>;
}

export function measureSamples<Params extends SocketParams>({ receive, send }: SamplePeer<Params>) {
  return async (params: Params) => {
    if (params.port !== undefined) return send(params, params.port, sampleMaker(params));
    const tally = new Tally(params);
    const receiving = await receive(params, tally);
    const [sent, rate] = await Promise.all([runSender(params, receiving), rateOnceStarted(params, () => tally.count)]);
    assertAllArrived(params, sent, [tally]);
    return { rate };
  };
}
