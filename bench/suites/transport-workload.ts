// What the cases of the suite `transport` share.

import { trial } from '../harness/launch.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';
import type { DelayTrial } from '../subjects/sockets/delay.js';
import type { TopologyParams } from '../subjects/sockets/topology.js';

export const KIB = 1024;
export const TIMING: Timing = { warmUpMs: 900, measureMs: 600 };
export const SAMPLES = { ...TIMING, characters: 84 };
export const TWO_WORKERS = { workers: 2, threads: 1 };

export const prepare = () => describeTiming(TIMING);

export const topology = (params: Partial<TopologyParams>) =>
  trial<TopologyParams>('sockets/topology', { ...SAMPLES, between: 'workers', threads: 1, acked: false, ...params });

export const delay = (params: DelayTrial) => trial('sockets/delay', params);
