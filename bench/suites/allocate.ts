import { type Case, OURS } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import type { HopParams } from '../subjects/allocate/hop.js';
import type { TransferParams } from '../subjects/allocate/transfer.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';

const TIMING: Timing = { warmUpMs: 400, measureMs: 600 };
const KIB = 1024;
const MIB = 1024 * KIB;

const hop = (params: Omit<HopParams, keyof Timing>) => trial<HopParams>('allocate/hop', { ...TIMING, ...params });

const beforehand: Case = {
  name: '1 MiB, made beforehand',
  prepare: () => `64 buffers are sent in turn, thread to thread, untracked. ${describeTiming(TIMING)}`,
  subjects: {
    [OURS]: hop({ byteLength: MIB, madeBeforehand: 64 }),
    'waterspout, 1 KiB': hop({ byteLength: KIB, madeBeforehand: 64 }),
    'ordinary Buffer': hop({ byteLength: MIB, madeBeforehand: 64, isOrdinary: true }),
    'ordinary Buffer, 1 KiB': hop({ byteLength: KIB, madeBeforehand: 64, isOrdinary: true }),
  },
  figures: { rate: { unit: 'buffers/s', comparisons: [{ over: ['waterspout, 1 KiB'], atLeast: 0.5 }] } },
};

function fresh(isFilled: boolean): Case {
  const params = { byteLength: MIB, isFilled };
  const transfers = Object.fromEntries(
    [4, 32].map((window) => [
      `postMessage with a transfer list, ${window} under way`,
      trial<TransferParams>('allocate/transfer', { ...TIMING, ...params, window }),
    ]),
  );
  return {
    name: `1 MiB, fresh, ${isFilled ? 'every byte' : 'two bytes'} written`,
    prepare: () => describeTiming(TIMING),
    subjects: { [OURS]: hop(params), ...transfers },
    figures: {
      rate: { unit: 'buffers/s', comparisons: [{ over: Object.keys(transfers), atLeast: 1 }] },
      'peak memory': { unit: 'MiB' },
    },
  };
}

export const allocate: Case[] = [beforehand, fresh(false), fresh(true)];
