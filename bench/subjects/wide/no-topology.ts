// A payload from one thread to another: over a Channel, or by postMessage in arrays.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { Fields } from 'waterspout';
import { Channel, type ChannelHandle } from 'waterspout/channel';
import { offerAll } from '../channel/offer-all.js';
import { onThread } from '../shared/on-thread.js';
import { HANDLED, isStopped, newProgress, type Progress, rateOfThreads } from '../shared/progress.js';
import type { Totals } from '../shared/samples.js';
import type { Timing } from '../shared/steady-rate.js';
import {
  assertReceived,
  fieldsOf,
  type Item,
  itemMaker,
  type PayloadName,
  payloadNamed,
  Receipts,
} from './payloads.js';

export interface NoTopologyParams extends Timing {
  readonly payload: PayloadName;
  readonly way: 'channel' | 'postMessage';
}

interface End<Link> {
  readonly payload: PayloadName;
  readonly progress: Progress;
  readonly link: Link;
}

const MESSAGES_IN_FLIGHT = 16;

export function write({ payload, progress, link }: End<ChannelHandle<Fields>>): Promise<number> {
  return offerAll(Channel.open(link, fieldsOf(payload)).writer(), itemMaker(payload), () => isStopped(progress));
}

export async function read({ payload, progress, link }: End<ChannelHandle<Fields>>): Promise<Totals> {
  const receipts = new Receipts(payload);
  const reader = Channel.open(link, fieldsOf(payload)).reader();
  await reader.forEach((item, endOfBatch) => {
    receipts.add(item as Item);
    if (endOfBatch) Atomics.store(progress, HANDLED, receipts.count);
  });
  return receipts;
}

export function post({ payload, progress, link }: End<MessagePort>): number {
  const itemOf = itemMaker(payload);
  const length = payloadNamed(payload).isLarge ? 1 : 256;
  let sent = 0;
  while (!isStopped(progress)) {
    const handled = Atomics.load(progress, HANDLED);
    if (sent - handled >= MESSAGES_IN_FLIGHT * length) Atomics.wait(progress, HANDLED, handled);
    else link.postMessage(Array.from({ length }, () => itemOf(sent++)));
  }
  link.close();
  return sent;
}

export async function listen({ payload, progress, link }: End<MessagePort>): Promise<Totals> {
  const receipts = new Receipts(payload);
  const { revive } = payloadNamed(payload);
  link.on('message', (items: Item[]) => {
    for (const item of items) receipts.add(revive ? revive(item) : item);
    Atomics.store(progress, HANDLED, receipts.count);
    Atomics.notify(progress, HANDLED);
  });
  await once(link, 'close');
  return receipts;
}

function startThreads({ payload, way }: NoTopologyParams, progress: Progress) {
  if (way === 'channel') {
    const end = { payload, progress, link: new Channel(fieldsOf(payload)).handle };
    return Promise.all([onThread(write, end), onThread(read, end)]);
  }
  const { port1, port2 } = new MessageChannel();
  return Promise.all([
    onThread(post, { payload, progress, link: port1 }, [port1]),
    onThread(listen, { payload, progress, link: port2 }, [port2]),
  ]);
}

export async function measure(params: NoTopologyParams) {
  const progress = newProgress();
  const ended = startThreads(params, progress);
  // As with `start`, the warm-up begins once the threads are up.
  while (Atomics.load(progress, HANDLED) === 0) await Promise.race([ended, sleep(5)]);
  const [rate, [sent, received]] = await Promise.all([rateOfThreads(params, [progress]), ended]);
  assertReceived(sent, [received]);
  return { rate };
}
