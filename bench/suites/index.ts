import type { Case } from '../harness/case.js';
import { allocate } from './allocate.js';
import { call } from './call.js';
import { channel } from './channel.js';
import { components } from './components.js';
import { disruptor } from './disruptor.js';
import { kafka } from './kafka.js';
import { limits } from './limits.js';
import { micro } from './micro.js';
import { multilang } from './multilang.js';
import { operate } from './operate.js';
import { rebalance } from './rebalance.js';
import { storm } from './storm.js';
import { threads } from './threads.js';
import { transport } from './transport.js';
import { wide } from './wide/index.js';
import { wordCount } from './word-count.js';

export const suites: Readonly<Record<string, readonly Case[]>> = {
  'word-count': wordCount,
  threads,
  micro,
  components,
  channel,
  transport,
  call,
  allocate,
  wide,
  operate,
  limits,
  rebalance,
  storm,
  multilang,
  disruptor,
  kafka,
};
