// The cases of the suite `transport` that run on `listen` and `connect`.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type Case, OURS, type Subject } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import { CACHE, ROOT } from '../harness/paths.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';
import type { DelayParams } from '../subjects/sockets/delay.js';
import type { ChannelSocketParams } from '../subjects/sockets/listen-once.js';
import type { NetParams } from '../subjects/sockets/net.js';
import type { PayloadParams } from '../subjects/sockets/payloads.js';

type Transport = NonNullable<ChannelSocketParams['transport']>;

const TIMING: Timing = { warmUpMs: 400, measureMs: 600 };
const SAMPLES = { ...TIMING, characters: 84 };
const KIB = 1024;
const prepare = () => describeTiming(TIMING);

const ours = (params: Partial<ChannelSocketParams>) =>
  trial<ChannelSocketParams>('sockets/channel', { ...SAMPLES, ...params });
const net = (format: NetParams['format'], secret?: string) =>
  trial<NetParams>('sockets/net', { ...SAMPLES, format, secret });

const inTheClear: Case = {
  name: 'two processes, 84 characters',
  prepare,
  subjects: {
    [OURS]: ours({}),
    'node:net, binary': net('binary'),
    'node:net, one string a batch': net('oneString'),
    'zeromq.js': trial('sockets/zeromq', SAMPLES),
  },
  figures: {
    rate: {
      unit: 'tuples/s',
      comparisons: [
        { over: ['node:net, binary'], atLeast: 2 },
        { over: ['node:net, one string a batch'], atLeast: 1 },
        { over: ['zeromq.js'], atLeast: 10 },
      ],
    },
  },
};

const secret = randomBytes(16).toString('hex');

const encrypted: Case = {
  name: 'two processes with a secret, 84 characters',
  prepare,
  subjects: { [OURS]: ours({ secret }), 'node:tls, binary': net('binary', secret) },
  figures: { rate: { unit: 'tuples/s', comparisons: [{ over: ['node:tls, binary'], atLeast: 2 }] } },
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

/** Ours at its default, and then at each of these values. */
function varying(name: keyof Transport, values: number[], subjectWith: (transport: Transport) => Subject) {
  const others = values.map((value) => [`${name} ${value}`, subjectWith({ [name]: value })]);
  return { [OURS]: subjectWith({}), ...Object.fromEntries(others) };
}

function setting(name: keyof Transport, values: number[]): Case {
  return {
    name: `the setting ${name}`,
    prepare,
    subjects: varying(name, values, (transport) => ours({ transport })),
    figures: { rate: { unit: 'tuples/s' } },
  };
}

const flushInterval: Case = {
  name: 'the setting flushIntervalMs',
  prepare: () => 'The writer makes a tuple every 20 µs, and never returns to its event loop.',
  subjects: varying('flushIntervalMs', [0, 2, 20], (transport) =>
    trial<DelayParams>('sockets/delay', { ...TIMING, transport, gapMicroseconds: 20 }),
  ),
  figures: { 'median delay': { unit: 'µs' }, batch: { unit: 'tuples' } },
};

export const channelTransport: Case[] = [
  inTheClear,
  encrypted,
  payloads,
  setting('batchBytes', [KIB, 8 * KIB, 256 * KIB]),
  setting('bufferBytes', [16 * KIB, 64 * KIB, 1024 * KIB]),
  flushInterval,
  setting('sendThreads', [1]),
  setting('receiveThreads', [1]),
];
