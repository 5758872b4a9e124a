import { type Case, OURS } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import type { ChannelParams } from '../subjects/channel/threads.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';
import type { PostMessageParams } from '../subjects/threads/post-message.js';

const TIMING: Timing = { warmUpMs: 350, measureMs: 450 };
const DRAINING = 'postMessage with receiveMessageOnPort';
const IN_ARRAYS = 'postMessage in arrays of 256';

function betweenThreads(characters: number, hasBars: boolean): Case {
  const params = { ...TIMING, characters };
  const posted = (way: Pick<PostMessageParams, 'window' | 'drains' | 'inArrays'>) =>
    trial<PostMessageParams>('threads/post-message', { ...params, ...way });
  const bars = [
    { over: ['postMessage', DRAINING], atLeast: 30 },
    { over: [IN_ARRAYS], atLeast: 6 },
  ];
  return {
    name: `a Channel, ${characters} characters`,
    prepare: () => describeTiming(TIMING),
    subjects: {
      [OURS]: trial<ChannelParams>('channel/threads', params),
      'waterspout with for await': trial<ChannelParams>('channel/threads', { ...params, iterates: true }),
      postMessage: posted({ window: 4096 }),
      [DRAINING]: posted({ window: 32_768, drains: true }),
      [IN_ARRAYS]: posted({ window: 4096, inArrays: true }),
    },
    figures: { rate: { unit: 'tuples/s', comparisons: hasBars ? bars : [] } },
  };
}

export const channel: Case[] = [betweenThreads(6, true), betweenThreads(36, false), betweenThreads(200, false)];
