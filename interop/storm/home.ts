// What Storm's tarball would provide, laid out from Maven's jars.

import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LIGHT_JVM, resolveJars } from '../maven.js';

export const STORM_VERSION = '2.8.3';

export type StormConfig = Readonly<Record<string, unknown>>;

/** What a worker runs on. Topologies compile against it. */
export const clientJars = () => resolveJars([`org.apache.storm:storm-client:${STORM_VERSION}`]);
export const serverJars = () => resolveJars([`org.apache.storm:storm-server:${STORM_VERSION}`]);

/** These shorten the waits around a topology's start and end. None touches the path of a tuple. */
const BRISK: StormConfig = {
  'nimbus.monitor.freq.secs': 1,
  'supervisor.monitor.frequency.secs': 1,
  'supervisor.worker.shutdown.sleep.secs': 1,
  'task.refresh.poll.secs': 1,
  'topology.worker.logwriter.childopts': ['-Xmx64m', ...LIGHT_JVM].join(' '),
};

/** Makes an empty folder into `storm.home`. */
export function fillHome(home: string, workerJars: readonly string[], config: StormConfig): void {
  symlinkSync(dirname(workerJars[0]), join(home, 'lib-worker'));
  symlinkSync(fileURLToPath(new URL('log4j2', import.meta.url)), join(home, 'log4j2'));
  mkdirSync(join(home, 'conf'));
  const places = { 'storm.local.dir': join(home, 'local'), 'storm.local.hostname': 'localhost' };
  // JSON is YAML.
  writeFileSync(join(home, 'conf/storm.yaml'), JSON.stringify({ ...places, ...BRISK, ...config }));
}
