import { setTimeout as sleep } from 'node:timers/promises';

export interface Timing {
  readonly warmUpMs: number;
  readonly measureMs: number;
}

/** The compiler takes a core while it works, which would set the p99. */
export const LATENCY_TIMING: Timing = { warmUpMs: 2500, measureMs: 600 };

export function describeTiming({ warmUpMs, measureMs }: Timing): string {
  return `Every subject warms up for ${warmUpMs} ms, and is then measured for ${measureMs} ms.`;
}

/** How fast a count rises, per second, once the warm-up is over. Other threads must be doing the work. */
export async function steadyRate(timing: Timing, readCount: () => number | Promise<number>): Promise<number> {
  await sleep(timing.warmUpMs);
  const before = await readCount();
  const startMs = performance.now();
  await sleep(timing.measureMs);
  return (((await readCount()) - before) * 1000) / (performance.now() - startMs);
}
