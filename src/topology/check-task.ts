// Checks what a component's `open` has returned, for mistakes that would otherwise show as a hang or a missing result.

import { isGeneratorFunction } from 'node:util/types';
import { isSlipOf } from '../base/nearest.js';
import { preview } from '../base/preview.js';
import type { BoltNode, ComponentNode, SpoutNode } from './graph.js';
import { invalid, nameOf } from './refusal.js';

type Members = Readonly<Record<string, unknown>>;

export const METHODS = {
  spout: ['nextTuple', 'ack', 'fail', 'activate', 'deactivate', 'handOver', 'close'],
  bolt: ['execute', 'executeBatch', 'tick', 'finish', 'close'],
};

export function checkSpoutTask(node: SpoutNode, opened: unknown): object {
  if (typeof opened !== 'object' || opened === null) {
    throw invalid(
      `${nameOf(node)}: open must return an object, such as { nextTuple(out) { … } }, but gave ${preview(opened)}`,
    );
  }
  checkMethods(node, opened as Members, 'nextTuple');
  return opened;
}

export function checkBoltTask(node: BoltNode, opened: unknown): object {
  const bolt = (opened ?? {}) as Members;
  if ((typeof bolt.execute === 'function') === (typeof bolt.executeBatch === 'function')) {
    throw invalid(
      `${nameOf(node)}: open must return an object with either execute or executeBatch, but gave ${preview(opened)}`,
    );
  }
  checkMethods(node, bolt, 'finish');
  if (bolt.tick && node.tickMs === null)
    throw invalid(`${nameOf(node)} has tick, but no tickMs. Add tickMs to its definition`);
  if (bolt.execute && node.declaresBatch)
    throw invalid(
      `${nameOf(node)} has batch, which is for executeBatch. Write that in place of execute, or remove batch`,
    );
  return bolt;
}

/** Slips are looked for in one method only. The shorter names are too like a user's own, as `close` is to `clone`. */
function checkMethods(node: ComponentNode, task: Members, oftenMissed: string): void {
  for (const name of METHODS[node.kind]) {
    const method = task[name];
    if (method === undefined || method === null || isPlainFunction(method)) continue;
    throw invalid(`${nameOf(node)}: ${name} must be a plain or async function, but is ${preview(method)}`);
  }
  if (typeof task.cleanup === 'function' && !task.close) {
    throw invalid(`${nameOf(node)}: Storm's cleanup is called close here. If this one is your own, rename it`);
  }
  if (task[oftenMissed]) return;
  const slip = [task, Object.getPrototypeOf(task) ?? {}]
    .flatMap((holder) => Object.getOwnPropertyNames(holder))
    .find((name) => isSlipOf(name, oftenMissed) && typeof task[name] === 'function');
  if (slip === undefined) return;
  throw invalid(
    `${nameOf(node)}: unknown method ${JSON.stringify(slip)}. Did you mean "${oftenMissed}"? If it is one of your own, rename it`,
  );
}

/** Calling a generator runs none of its code. */
export function isPlainFunction(value: unknown): boolean {
  return typeof value === 'function' && !isGeneratorFunction(value);
}
