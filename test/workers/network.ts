// Machines of a test's own: network namespaces on one bridge, inside a user namespace, so that root is not needed.
// Each lasts as long as the `cat` that holds it.

import { execFileSync, spawnSync } from 'node:child_process';
import { launch } from '../cli/processes.js';

const OWN_NAMESPACES = ['unshare', '--user', '--map-root-user', '--net'];
const HOLD = ['sh', '-c', 'echo ready && exec cat'];
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

/** Null if they can be made. */
export function whyNoNamespaces() {
  const [command, ...args] = OWN_NAMESPACES;
  const trial = 'ip link add hub type bridge && ip link add near type veth peer name far && nsenter --version';
  const { status, error, stderr } = spawnSync(command, [...args, 'sh', '-c', trial], { env });
  return status === 0 ? null : `Network namespaces cannot be made here: ${error?.message ?? stderr}`;
}

async function hold([command, ...args]) {
  const holder = launch(command, [...args, ...HOLD]);
  await holder.untilPrinted('stdout', 'ready');
  const enter = ['nsenter', `--target=${holder.child.pid}`, '--user', '--net', '--preserve-credentials'];
  const ip = (...lines) =>
    execFileSync(enter[0], [...enter.slice(1), 'ip', '-batch', '-'], { env, input: lines.join('\n') });
  return { pid: holder.child.pid, enter, ip };
}

/** Each machine has an `address`, and a command that runs its arguments there (`enter`). */
export async function machines(count) {
  const hub = await hold(OWN_NAMESPACES);
  hub.ip('link add hub type bridge', 'link set hub up');
  const made = [];
  for (let index = 0; index < count; index++) {
    const { pid, enter, ip } = await hold([...hub.enter, 'unshare', '--net']);
    const [address, port] = [`10.0.0.${index + 1}`, `port${index}`];
    hub.ip(`link add ${port} type veth peer name eth0 netns ${pid}`, `link set ${port} master hub up`);
    ip(`address add ${address}/24 dev eth0`, 'link set eth0 up', 'link set lo up');
    // Its interface stays up, so packets vanish and neither side is told.
    made.push({
      address,
      enter,
      cutOff: () => hub.ip(`link set ${port} nomaster`),
      repair: () => hub.ip(`link set ${port} master hub`),
    });
  }
  return made;
}
