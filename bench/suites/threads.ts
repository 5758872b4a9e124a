import { roundsFor } from '../harness/calibrate.js';
import { type Case, OURS, type Subject, THREADS } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import type { PipelineParams } from '../subjects/shared/pipeline.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';
import type { PostMessageParams } from '../subjects/threads/post-message.js';

const TIMING: Timing = { warmUpMs: 900, measureMs: 600 };

function hop(characters: number, acked: boolean, atLeast?: number): Case {
  const params = { ...TIMING, characters };
  const posted = (way: Omit<PostMessageParams, keyof Timing>) =>
    trial<PostMessageParams>('threads/post-message', { ...params, ...way });
  // A bar is held against the better of the two ways to receive. Each has the window at which it is fastest.
  const singly = {
    postMessage: posted({ window: 4096 }),
    ...(atLeast && { 'postMessage with receiveMessageOnPort': posted({ window: 32_768, drains: true }) }),
  };
  return {
    name: `thread to thread, ${characters} characters, ${acked ? 'acked' : 'untracked'}`,
    prepare: () => describeTiming(TIMING),
    subjects: {
      [OURS]: trial<PipelineParams>('threads/hop', { ...params, threads: THREADS, acked }),
      ...singly,
      'postMessage in arrays of 256': posted({ window: 4096, inArrays: true }),
    },
    figures: { rate: { unit: 'tuples/s', comparisons: atLeast ? [{ over: Object.keys(singly), atLeast }] : [] } },
  };
}

function heavyBolt(cost: string, microseconds: number): Case {
  const on = (module: string, threads: number): Subject => {
    return () => trial<PipelineParams>(module, { ...TIMING, threads, acked: true, rounds: roundsFor(microseconds) })();
  };
  return {
    name: `two threads against one, ${cost} a tuple`,
    prepare: () => `One spout task, local-or-shuffle, acked. ${describeTiming(TIMING)}`,
    subjects: {
      [OURS]: on('threads/heavy-bolt', 2),
      'waterspout on one thread': on('threads/heavy-bolt', 1),
      'no engine': on('threads/no-engine', 2),
      'no engine on one thread': on('threads/no-engine', 1),
    },
    figures: {
      rate: {
        unit: 'tuples/s',
        comparisons: [
          { over: ['waterspout on one thread'], atLeast: 1.8 },
          { subject: 'no engine', over: ['no engine on one thread'] },
        ],
      },
    },
  };
}

export const threads: Case[] = [
  hop(6, false, 20),
  hop(6, true, 10),
  ...[36, 200].flatMap((characters) => [hop(characters, false), hop(characters, true)]),
  heavyBolt('5 µs', 5),
  heavyBolt('100 µs', 100),
  heavyBolt('5 ms', 5000),
];
