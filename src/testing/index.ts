export type { ComponentHarness, Harness } from './harness.js';
export type { TestOptions } from './rig.js';
export type { Outcomes } from './sender.js';
export { type BoltHarness, type NamedInputs, type OneInput, testBolt } from './test-bolt.js';
export { type Delivery, type SpoutHarness, type SpoutTestOptions, testSpout } from './test-spout.js';
export { type TopologyHarness, testTopology } from './test-topology.js';
export { createClock, type TestClock } from './virtual-clock.js';
