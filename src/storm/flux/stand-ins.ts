// What Flux's own examples use of Storm's Java components.

import { setTimeout as sleep } from 'node:timers/promises';
import { preview } from '../../base/preview.js';
import type { BoltDefinition, Fields, None, SpoutDefinition } from '../../index.js';
import { inputReader } from '../shell/inputs.js';
import { toJson } from '../wire/json.js';

const WORDS = ['nathan', 'mike', 'jackson', 'golda', 'bertels'];
const WORD_INTERVAL_MS = 100;

const testWordSpout: SpoutDefinition<{ word: 'string' }, None, never> = {
  output: { word: 'string' },
  restartable: true,
  open: () => ({
    nextTuple(out) {
      out.emit({ word: WORDS[Math.floor(Math.random() * WORDS.length)] }, null);
      return sleep(WORD_INTERVAL_MS);
    },
  }),
};

const testWordCounter: BoltDefinition<unknown, { word: 'string'; count: 'number' }, None> = {
  output: { word: 'string', count: 'number' },
  open(context) {
    const valuesOf = inputReader(context);
    const counts = new Map<string, number>();
    return {
      execute(tuple, out) {
        const [word] = valuesOf(tuple, out.source);
        if (typeof word !== 'string') throw new Error(`The first value must be a word, but is ${preview(word)}`);
        const count = (counts.get(word) ?? 0) + 1;
        counts.set(word, count);
        out.emit({ word, count });
      },
    };
  },
};

const logInfoBolt: BoltDefinition<unknown, Fields, None> = {
  restartable: true,
  open(context) {
    const valuesOf = inputReader(context);
    return {
      execute: (tuple, { source }) =>
        context.log.info({ from: source.component, stream: source.stream }, toJson(valuesOf(tuple, source))),
    };
  },
};

export const STAND_INS = {
  'org.apache.storm.testing.TestWordSpout': { kind: 'spout', definition: testWordSpout },
  'org.apache.storm.testing.TestWordCounter': { kind: 'bolt', definition: testWordCounter },
  'org.apache.storm.flux.wrappers.bolts.LogInfoBolt': { kind: 'bolt', definition: logInfoBolt },
} as const;

export type StandIn = keyof typeof STAND_INS;
