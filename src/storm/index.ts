export { type ShellBoltOptions, shellBolt } from './shell/bolt.js';
export type { ShellFields } from './shell/options.js';
export { type ShellSpoutOptions, shellSpout } from './shell/spout.js';
