// Keeps a number of calls in flight, and checks every reply.

import { type Sample, sampleMaker } from '../shared/samples.js';
import type { Timing } from '../shared/steady-rate.js';
import { type Caller, openCaller, type Way } from './callers.js';
import echo, { type Echo } from './echo.js';
import { Latencies } from './latencies.js';

export { answerMessages, default } from './callers.js';

export interface RoundTripParams extends Timing {
  readonly way: Way;
  readonly inFlight: number;
}

const sampleOf = sampleMaker({});
let nextId = 0;

export async function measure({ way, inFlight, warmUpMs, measureMs }: RoundTripParams) {
  const caller = await openCaller(way);
  const phase = inFlight === 1 ? timeEach : countAll;
  await caller.call(sampleOf(0));
  await phase(caller, warmUpMs, inFlight);
  const readings = await phase(caller, measureMs, inFlight);
  await caller.close();
  return readings;
}

async function timeEach(caller: Caller, durationMs: number) {
  const latencies = new Latencies();
  const endMs = performance.now() + durationMs;
  for (let sentMs = performance.now(); sentMs < endMs; sentMs = performance.now()) {
    const request = sampleOf(nextId++);
    const reply = await caller.call(request);
    latencies.add(performance.now() - sentMs);
    check(request, reply);
  }
  return { median: latencies.atMs(50) * 1000, p99: latencies.atMs(99) * 1000 };
}

async function countAll(caller: Caller, durationMs: number, inFlight: number) {
  const [firstId, startMs] = [nextId, performance.now()];
  let isOver = false;
  const keepCalling = async () => {
    while (!isOver) {
      const request = sampleOf(nextId++);
      check(request, await caller.call(request));
      if (request.id % 1024 === 0) isOver = performance.now() - startMs > durationMs;
    }
  };
  await Promise.all(Array.from({ length: inFlight }, keepCalling));
  return { rate: ((nextId - firstId) * 1000) / (performance.now() - startMs) };
}

function check(request: Sample, answer: Echo | Echo[]): void {
  const reply = Array.isArray(answer) && answer.length === 1 ? answer[0] : (answer as Echo);
  if (reply.id !== request.id || reply.sum !== echo(request).sum)
    throw new Error(`Call ${request.id} got a wrong reply`);
}
