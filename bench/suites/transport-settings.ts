// The effect of each of the transport's settings on a topology in two workers.

import type { Options } from 'waterspout';
import { type Case, OURS, type Subject } from '../harness/case.js';
import { delay, KIB, prepare, SAMPLES, TWO_WORKERS, topology } from './transport-workload.js';

type Transport = NonNullable<Options['transport']>;

/** Ours at its defaults, and then with one setting at a time at each of these values. */
function varying(values: { [Name in keyof Transport]: number[] }, subjectWith: (transport: Transport) => Subject) {
  const others = Object.entries(values).flatMap(([name, list]) =>
    list.map((value) => [`${name} ${value}`, subjectWith({ [name]: value })]),
  );
  return { [OURS]: subjectWith({}), ...Object.fromEntries(others) };
}

const onThroughput: Case = {
  name: 'the settings that bear on throughput',
  prepare,
  runs: 1,
  subjects: varying(
    { batchBytes: [KIB, 8 * KIB], bufferBytes: [16 * KIB, 64 * KIB], sendThreads: [1], receiveThreads: [1] },
    (transport) => topology({ options: { transport } }),
  ),
  figures: { rate: { unit: 'tuples/s' } },
};

const onDelay: Case = {
  name: 'the setting flushIntervalMs',
  prepare: () => 'The spout computes for 20 µs before each tuple, so its thread is never idle.',
  runs: 1,
  subjects: varying({ flushIntervalMs: [0.05, 2] }, (transport) =>
    delay({ ...SAMPLES, perSecond: 50_000, isBusy: true, options: { ...TWO_WORKERS, transport } }),
  ),
  figures: { median: { unit: 'µs' } },
};

export const settings: Case[] = [onThroughput, onDelay];
