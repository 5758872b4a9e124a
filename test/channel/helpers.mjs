// Shared by the tests and by the threads that they start.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { range } from '../support/scenario.mjs';

export const FIELDS = { writer: 'int32', id: 'int32', text: 'string' };

export const tupleOf = (id, writer = 0) => ({ writer, id, text: 'x水'.slice(0, 1 + (id % 2)).repeat(id % 19) });
export { range };
export const tuples = (count, writer = 0) => range(count).map((id) => tupleOf(id, writer));

export async function offerAll(writer, all) {
  for (const tuple of all) while (!writer.offer(tuple)) await writer.ready();
}

export async function sendAll(writer, all) {
  await offerAll(writer, all);
  await writer.close();
}

/** Offers until the writer is full, and returns how many it took. */
export function fill(writer, make = tupleOf) {
  let count = 0;
  while (writer.offer(make(count))) count++;
  return count;
}

/** Offers for ever, and so ends only by rejecting. */
export async function flood(writer) {
  for (;;) {
    fill(writer);
    await writer.ready();
  }
}

/** All that a reader gets, and what its `forEach` rejects with, if anything. */
export async function collect(reader) {
  const seen = [];
  const error = await reader.forEach((tuple) => void seen.push(tuple)).catch((thrown) => thrown);
  return error === undefined ? { seen } : { seen, error };
}

/** Runs one of the roles in thread.mjs. `answer` is the first thing that it posts. */
export function startThread(role, data) {
  const thread = new Worker(new URL('./thread.mjs', import.meta.url), { workerData: { role, ...data } });
  return Object.assign(thread, { answer: once(thread, 'message').then(([answer]) => answer) });
}
