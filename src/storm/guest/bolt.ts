import { amended } from '../../base/amended.js';
import type { BoltContext, Fields, InputDescription, Named, SpoutOut, TickOut } from '../../index.js';
import type { Message } from '../wire/serializer.js';
import { GuestOut, type OpenInputs } from './bolt-out.js';
import { STORM, type Stay } from './stay.js';
import { type Definition, fieldsOf, nameOnStorm, refusedOnStorm, type Tuple } from './streams.js';
import { fromStorm } from './values.js';

/** One more field in each input, for Storm's id of it. The bolt does not see it. */
const ID = '__id';
const SIGN_OF_LIFE_MS = 1000;

interface UserBolt {
  execute?(tuple: unknown, out: GuestOut): unknown;
  executeBatch?(tuples: unknown[], outOf: (index: number) => GuestOut): unknown;
  tick?(out: GuestOut, dueMs: number): unknown;
  finish?: unknown;
  close?(): unknown;
}

/** Runs until the inner topology fails. */
export async function stayAsBolt(stay: Stay): Promise<void> {
  const { link, inner, described } = stay;
  const open: OpenInputs = new Map();
  const inputs = described.inputs.map((input, index) => {
    const fields = fieldsOf(stay.packaged.definitions.get(input.component) as Definition, input.stream);
    return {
      ...input,
      name: `${index}`,
      declared: { ...fields, [ID]: 'string' } as Fields,
      names: Object.keys(fields),
    };
  });

  let feed!: SpoutOut<Fields, Named, string>;
  const settle = (command: 'ack' | 'fail', id: string) => open.delete(id) && link.send({ command, id });
  const storm = inner.spout<Fields, Named, string>(STORM, {
    streams: Object.fromEntries(inputs.map(({ name, declared }) => [name, declared])),
    maxSpoutPending: 'auto',
    open(_context, out) {
      feed = out;
      return {
        ack: (id) => settle('ack', id),
        fail(id, { kind, message }) {
          if (kind === 'error') link.reportError(message);
          settle('fail', id);
        },
      };
    },
  });
  const subscriptions = inputs.map(({ name, grouping, fields, as }) => {
    const stream = storm.stream(name);
    const subscription = grouping === 'fields' ? stream.fieldsGrouping(...(fields as [never])) : stream.noneGrouping();
    return as === undefined ? subscription : subscription.as(as);
  });
  inner.bolt(
    stay.id,
    amended(stay.definition, {
      ...{ inputs: subscriptions, parallelism: 1, isolated: false },
      open: (context: BoltContext<unknown>, out: TickOut<Fields, Named>) => openBolt(stay, open, context, out),
    }) as never,
  );

  function take({ id, comp, stream, task, tuple: values }: Message): void {
    const input = inputs.find((one) => one.component === comp && nameOnStorm(one.stream) === stream);
    if (!input) return void link.send(stream === '__heartbeat' ? { command: 'sync' } : { command: 'ack', id });
    const tuple = Object.fromEntries(input.names.map((name, index) => [name, fromStorm((values as unknown[])[index])]));
    tuple[ID] = id;
    open.set(id as string, { component: input.component, stream: input.stream, task: task as number });
    feed.to(input.name).emit(tuple as never, id as string);
    if (!feed.full || process.stdin.isPaused()) return;
    process.stdin.pause();
    feed.ready().then(
      () => process.stdin.resume(),
      () => {},
    );
  }

  // Heartbeats are not read while the bolt opens or is behind, and any message counts as life.
  setInterval(() => process.stdin.isPaused() && link.send({ command: 'sync' }), SIGN_OF_LIFE_MS);
  const app = await stay.run();
  link.listen(take);
  await app.done;
}

async function openBolt(stay: Stay, open: OpenInputs, context: BoltContext<unknown>, out: TickOut<Fields, Named>) {
  const idleOut = new GuestOut(stay, open, out);
  const bolt = (await stay.definition.open(contextOf(stay, context) as never, idleOut as never)) as UserBolt;
  if (bolt?.finish) throw refusedOnStorm(`"${stay.id}" has finish`);
  const idOf = (given: Tuple) => (given[ID] ?? (given.tuple as Tuple)[ID]) as string;
  const withoutId = ({ [ID]: _id, ...tuple }: Tuple) => tuple;
  const shown = (given: Tuple) =>
    ID in given ? withoutId(given) : { ...given, tuple: withoutId(given.tuple as Tuple) };
  return {
    execute:
      bolt?.execute &&
      ((given: Tuple, inner: never) => bolt.execute?.(shown(given), new GuestOut(stay, open, inner, idOf(given)))),
    executeBatch:
      bolt?.executeBatch &&
      ((batch: Tuple[], outOf: (index: number) => never) => {
        const outs = batch.map((given, index) => new GuestOut(stay, open, outOf(index), idOf(given)));
        return bolt.executeBatch?.(batch.map(shown), (index) => outs[index] ?? outOf(index));
      }),
    tick: bolt?.tick && ((_out: unknown, dueMs: number) => bolt.tick?.(idleOut, dueMs)),
    close: () => bolt.close?.(),
  };
}

function isTagged(tuple: Tuple, inputs: readonly InputDescription[]): boolean {
  return 'tuple' in tuple && inputs.some(({ as }) => as !== undefined && as === tuple.from);
}

function contextOf({ place, described }: Stay, context: BoltContext<unknown>): BoltContext<Tuple> {
  const withId = (tuple: unknown) => ({ ...(tuple as Tuple), [ID]: '' });
  return {
    ...context,
    ...place,
    keyOf: (given) =>
      context.keyOf(isTagged(given, described.inputs) ? { ...given, tuple: withId(given.tuple) } : withId(given)),
    state() {
      if (place.parallelism === 1 || described.inputs.every(({ grouping }) => grouping === 'fields'))
        return context.state();
      throw new Error(`state() in ${place.parallelism} tasks needs every input to be a fieldsGrouping`);
    },
  };
}
