// What only a thread can do to itself. The host asks through a file, since tuples stand still during a rebalance.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectionsOfThisProcess, liveBytes } from './resources.mjs';

const LOOK_EVERY_MS = 20;
/** A rebalance can end the thread that was to obey, before or after it has taken the request. */
const PATIENCE_MS = 5000;

/** Node can only shut down a descriptor that it also closes. So a child does it, to its copy of ours. */
const SHUT_DOWN = `
  new net.Socket({ fd: 3, readable: false }).on('error', () => {}).end();
  process.on('exit', () => fs.rmSync(process.argv[1], { force: true }));`;

/** Each removes the file `taken` when it is done, or just before it dies. */
const ACTS = {
  exit(taken) {
    rmSync(taken);
    process.exit(1);
  },
  throw(taken) {
    rmSync(taken);
    throw new Error('A planned stray exception');
  },
  block(taken, durationMs) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);
    rmSync(taken, { force: true });
  },
  cut(taken, share) {
    const connections = connectionsOfThisProcess();
    const stdio = ['ignore', 'ignore', 'inherit', connections[Math.floor(share * connections.length)]];
    spawnSync(process.execPath, ['-e', SHUT_DOWN, taken], { stdio });
  },
  weigh(taken, _, context) {
    context.log.info({ bytes: liveBytes() }, 'weighed');
    rmSync(taken, { force: true });
  },
};

/** Of the tasks that answer to one name, the first to see a request carries it out. */
export function obey(context, name) {
  const path = join(context.params.folder, name);
  const timer = setInterval(() => {
    if (!(existsSync(path) && tryRename(path, `${path} taken`))) return;
    const [act, amount] = JSON.parse(readFileSync(`${path} taken`, 'utf8'));
    ACTS[act](`${path} taken`, amount, context);
  }, LOOK_EVERY_MS);
  context.signal.addEventListener('abort', () => clearInterval(timer));
}

/** Resolves when it is done, or has been given up. */
export async function request(folder, name, act, amount) {
  const path = join(folder, name);
  const stages = [path, `${path} taken`];
  writeFileSync(`${path} draft`, JSON.stringify([act, amount]));
  renameSync(`${path} draft`, path);
  for (const endMs = Date.now() + PATIENCE_MS; stages.some(existsSync) && Date.now() < endMs;)
    await sleep(LOOK_EVERY_MS);
  for (const stage of stages) rmSync(stage, { force: true });
}

function tryRename(from, to) {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (error.code === 'ENOENT') return false;
    throw error;
  }
}
