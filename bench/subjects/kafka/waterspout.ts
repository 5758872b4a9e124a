// examples/kafka-proxy.ts, with the ways to make it slow.

import { Piscina } from 'piscina';
import { type BoltOut, type None, start, Topology } from 'waterspout';
import { kafkaBolt, kafkaSpout } from 'waterspout/kafka';
import { type ProxyParams, parse, serve } from './proxy.js';

export interface Tuning {
  readonly threads: number;
  /** One task awaits a pool's thread for each record. */
  readonly handsOff?: boolean;
  readonly batch?: { maxSize: number; lingerMs: number };
  readonly maxSpoutPending?: number;
}

type Params = ProxyParams & Tuning;
type Order = { key: Buffer | null; value: Buffer | null };

const ROUTED = { region: 'string', key: 'bytes?', value: 'bytes?' } as const;
type Out = BoltOut<typeof ROUTED, None>;

export default function proxy(params: Params): Topology {
  const { brokers, input, name, rounds, handsOff, batch, maxSpoutPending } = params;
  const topology = new Topology('proxy', import.meta.url);
  const source = kafkaSpout({ brokers, topics: input, group: name, retry: { attempts: 3 }, maxSpoutPending });
  const orders = topology.spout('orders', source);
  const inline = () => ({
    execute: ({ key, value }: Order, out: Out) => out.emit({ region: parse(value, rounds), key, value }),
  });
  const routed = topology.bolt('route', {
    inputs: [orders.fieldsGrouping('key')],
    output: ROUTED,
    parallelism: handsOff ? 1 : 'auto',
    open: handsOff ? pooled : inline,
  });
  const write = kafkaBolt({
    inputs: [routed.fieldsGrouping('key')],
    parallelism: 'auto',
    batch,
    brokers,
    topic: (order) => `${name}-${order.region}`,
    key: (order) => order.key,
    value: (order) => order.value,
  });
  const giveUp = kafkaBolt({
    inputs: [orders.deadLetters.globalGrouping()],
    brokers,
    topic: `${name}-dead`,
    key: (letter) => letter.tuple.key,
    value: (letter) => letter.tuple.value,
  });
  topology.bolt('write', write);
  topology.bolt('give-up', giveUp);
  return topology;
}

function pooled() {
  const pool = new Piscina({ filename: import.meta.url, name: 'parseText', minThreads: 1, maxThreads: 1 });
  return {
    execute: async ({ key, value }: Order, out: Out) => out.emit({ region: await pool.run(String(value)), key, value }),
    close: () => pool.destroy(),
  };
}

export const parseText = (text: string) => parse(Buffer.from(text));

export async function measure(params: Params): Promise<object> {
  const app = await start(proxy(params), { threads: params.threads, params: { ...params } });
  return serve(() => app.stop());
}
