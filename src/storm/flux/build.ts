import { fileURLToPath } from 'node:url';
import { amended } from '../../base/amended.js';
import { isRecord } from '../../base/is-record.js';
import { messageOf, preview } from '../../base/preview.js';
import { type BoltHandle, type Component, type Fields, type Named, type Subscription, Topology } from '../../index.js';
import type { Definition } from '../guest/streams.js';
import { shellBolt } from '../shell/bolt.js';
import { shellSpout } from '../shell/spout.js';
import { parseJson } from '../wire/json.js';
import type { ComponentPlan, FluxPlan, ModulePlan, ShellPlan, StreamPlan } from './plan.js';
import { refusal } from './refusal.js';
import { STAND_INS } from './stand-ins.js';

/** The key in `params` under which the plan reaches the threads. */
export const PLAN_PARAM = 'waterspout.flux';

/** Gives one export of a module, which may be TypeScript. */
export type Importer = (url: string, name: string) => Promise<unknown>;

/** `module` must export a function that calls this one with the plan in its `params`. */
export async function buildFlux(plan: FluxPlan, module: string, importer: Importer): Promise<Topology> {
  const topology = new Topology(plan.name, module, { ...plan.options, params: { [PLAN_PARAM]: plan } });
  const sources = new Map<string, { handle: Component<Fields, Named>; definition: Definition }>();
  const bolts = new Map<string, BoltHandle<unknown, Fields, Named>>();
  for (const spout of plan.spouts) {
    const definition = await define('spout', spout, importer);
    sources.set(spout.id, { handle: topology.spout(spout.id, definition as never), definition });
  }
  for (const bolt of plan.bolts) {
    const definition = await define('bolt', bolt, importer);
    const handle: BoltHandle<unknown, Fields, Named> = topology.bolt(
      bolt.id,
      amended(definition, { inputs: [] }) as never,
    );
    sources.set(bolt.id, { handle, definition });
    bolts.set(bolt.id, handle);
  }
  for (const stream of plan.streams) {
    const source = sources.get(stream.from);
    if (source) bolts.get(stream.to)?.addInput(subscribe(stream, source.handle, source.definition));
  }
  return topology;
}

function subscribe(plan: StreamPlan, source: Component<Fields, Named>, definition: Definition): Subscription<unknown> {
  const declared = plan.stream === 'default' ? definition.output : definition.streams?.[plan.stream];
  const firstField = Object.keys(declared ?? {}).slice(0, 1);
  const fields = plan.grouping === 'partialKey' && plan.fields.length === 0 ? firstField : plan.fields;
  return source.stream(plan.stream)[`${plan.grouping}Grouping`](...(fields as [never]));
}

async function define(kind: 'spout' | 'bolt', plan: ComponentPlan, importer: Importer): Promise<Definition> {
  const { id, made, parallelism, maxSpoutPending } = plan;
  const where = `${kind} ${JSON.stringify(id)}`;
  const definition: Definition =
    made.kind === 'shell'
      ? shellOf(kind, made)
      : made.kind === 'module'
        ? await exportOf(made, where, importer)
        : STAND_INS[made.className].definition;
  return amended(definition, {
    ...(parallelism !== undefined && { parallelism }),
    ...(maxSpoutPending !== undefined && { maxSpoutPending }),
    open: definition.open.bind(definition),
  });
}

function shellOf(kind: 'spout' | 'bolt', { child, conf, streams: all, tickMs, tracked }: ShellPlan): Definition {
  const { default: output, ...streams } = Object.fromEntries(all);
  const options = { ...child, conf: parseJson(conf) as Record<string, unknown>, output, streams };
  return kind === 'spout' ? shellSpout({ ...options, tracked }) : shellBolt({ ...options, tickMs });
}

async function exportOf({ url, export: name, args }: ModulePlan, where: string, importer: Importer) {
  const what = `${where}: the export "${name}" of ${fileURLToPath(url)}`;
  let exported: unknown;
  let definition: unknown;
  try {
    exported = await importer(url, name);
    definition = typeof exported === 'function' ? await exported(...args) : exported;
  } catch (error) {
    throw refusal(`${what} could not be loaded: ${messageOf(error)}`, error);
  }
  if (!isRecord(definition) || typeof definition.open !== 'function') {
    throw refusal(
      `${what} must be a definition with open, or a function that makes one, but gave ${preview(definition)}`,
    );
  }
  if (definition === exported && args.length > 0)
    throw refusal(`${what} is no function, so it takes no constructorArgs`);
  return definition as unknown as Definition;
}
