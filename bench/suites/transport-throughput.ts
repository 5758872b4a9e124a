// Bulk traffic between two processes. Our own subject is `listen` and `connect`, and a topology stands beside it.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type Case, OURS } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import { CACHE, ROOT } from '../harness/paths.js';
import type { NetParams } from '../subjects/sockets/net.js';
import type { PayloadParams } from '../subjects/sockets/payloads.js';
import type { SocketParams } from '../subjects/sockets/two-processes.js';
import { KIB, prepare, SAMPLES, TIMING, topology } from './transport-workload.js';

const TOPOLOGY = 'waterspout topology';

/** Both of our subjects are held to each bar. */
const bar = (peer: string, atLeast: number) => [OURS, TOPOLOGY].map((subject) => ({ subject, over: [peer], atLeast }));

const ours = (params: Partial<SocketParams>) => trial<SocketParams>('sockets/channel', { ...SAMPLES, ...params });
const net = (format: NetParams['format'], secret?: string) =>
  trial<NetParams>('sockets/net', { ...SAMPLES, format, secret });

const inTheClear: Case = {
  name: 'two processes, 84 characters',
  prepare,
  subjects: {
    [OURS]: ours({}),
    [TOPOLOGY]: topology({ between: 'peers' }),
    'node:net, binary': net('binary'),
    'node:net, one string a batch': net('oneString'),
    'zeromq.js': trial('sockets/zeromq', SAMPLES),
  },
  figures: {
    rate: {
      unit: 'tuples/s',
      comparisons: [...bar('node:net, binary', 2), ...bar('node:net, one string a batch', 1), ...bar('zeromq.js', 10)],
    },
  },
};

const secret = randomBytes(16).toString('hex');

const encrypted: Case = {
  name: 'two processes with a secret, 84 characters',
  prepare,
  subjects: {
    [OURS]: ours({ secret }),
    [TOPOLOGY]: topology({}),
    [`${TOPOLOGY}, acked`]: topology({ acked: true }),
    'node:tls, binary': net('binary', secret),
  },
  figures: { rate: { unit: 'tuples/s', comparisons: bar('node:tls, binary', 2) } },
};

const PAYLOADS: PayloadParams = { ...TIMING, payloadBytes: 64 * KIB };
const PLAIN_SOCKETS = join(CACHE, 'plain-sockets');

const payloads: Case = {
  name: 'two processes, 64 KiB payloads',
  prepare() {
    execFileSync('cc', ['-O2', '-o', PLAIN_SOCKETS, join(ROOT, 'bench/subjects/sockets/plain-sockets.c')]);
    return prepare();
  },
  subjects: {
    [OURS]: trial('sockets/payloads', PAYLOADS),
    'C sockets': async () => {
      const args = [PAYLOADS.payloadBytes, TIMING.warmUpMs, TIMING.measureMs].map(String);
      return { rate: Number(execFileSync(PLAIN_SOCKETS, args)) };
    },
    'node:net, unframed': trial('sockets/net-payloads', PAYLOADS),
  },
  figures: { rate: { unit: 'bytes/s', comparisons: [{ over: ['C sockets'], atLeast: 0.7 }] } },
};

export const throughput: Case[] = [inTheClear, encrypted, payloads];
