import { amended } from '../base/amended.js';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { Emit, Fields, Tuple } from '../codec/fields.js';
import type { BoltDefinition } from '../topology/components.js';
import type { Named, None, Stream, Subscription } from '../topology/streams.js';
import { Topology } from '../topology/topology.js';
import { type ComponentHarness, createComponentHarness } from './harness.js';
import { Rig, type TestOptions } from './rig.js';
import { type Outcomes, Sender } from './sender.js';

export interface BoltHarness<Sent, F extends Fields, S extends Named> extends ComponentHarness<F, S>, Outcomes<Sent> {
  /** Gives the bolt these tuples at once, each tracked. No time passes. */
  send(...tuples: Sent[]): Promise<void>;
}

type KeyFields<In extends Fields> = readonly [keyof In & string, ...(keyof In & string)[]];

export interface OneInput<In extends Fields> extends TestOptions {
  input: In;
  /** Makes it a `fieldsGrouping`, for `keyOf` and order per key. */
  keyBy?: NoInfer<KeyFields<In>>;
}

/** Each input is subscribed to `as` its name. */
export interface NamedInputs<Ins extends Named> extends TestOptions {
  inputs: Ins;
  keyBy?: NoInfer<{ readonly [N in keyof Ins]?: KeyFields<Ins[N]> }>;
}

type Received<Ins extends Named> = { [N in keyof Ins]: { readonly from: N; readonly tuple: Tuple<Ins[N]> } }[keyof Ins];
type Tagged<Ins extends Named> = { [N in keyof Ins]: { readonly from: N; readonly tuple: Emit<Ins[N]> } }[keyof Ins];

/** Opens a bolt behind inputs that the test feeds. Whatever it emits is acked at once. */
export function testBolt<const In extends Fields, const F extends Fields = None, const S extends Named = None>(
  definition: BoltDefinition<NoInfer<Tuple<In>>, F, S>,
  options: OneInput<In>,
): Promise<BoltHarness<Emit<In>, F, S>>;
export function testBolt<const Ins extends Named, const F extends Fields = None, const S extends Named = None>(
  definition: BoltDefinition<NoInfer<Received<Ins>>, F, S>,
  options: NamedInputs<Ins>,
): Promise<BoltHarness<Tagged<Ins>, F, S>>;
export async function testBolt(
  definition: BoltDefinition<never, Fields, Named>,
  given: Partial<OneInput<Fields> & { inputs: Named }> | Partial<NamedInputs<Named> & { input: Fields }> = {},
): Promise<BoltHarness<never, Fields, Named>> {
  const { input, inputs, keyBy, ...options } = given;
  if ((input === undefined) === (inputs === undefined)) {
    throw new WaterspoutError(
      'INVALID_OPTION',
      "testBolt needs either input, such as { input: { word: 'string' } }, or inputs for a bolt with several",
    );
  }
  const topology = new Topology('test', import.meta.url);
  const feed = (id: string, output: Fields, keys: unknown) => subscribe(topology.input(id, { output }), keys);
  const keysByName = new Map(Object.entries(keyBy ?? {}));
  const subscriptions = inputs
    ? Object.entries(inputs).map(([name, fields]) => feed(name, fields, keysByName.get(name)).as(name))
    : [feed('input', input as Fields, keyBy)];
  // A definition that is also part of a topology has inputs from there. Its `open` may use `this`.
  const own = { inputs: subscriptions as Subscription<never>[], open: definition?.open?.bind(definition) };
  topology.bolt('bolt', amended(definition, own));
  // What is sent together must arrive together, however little 'auto' would begin with.
  const rig = new Rig(topology, { maxSpoutPending: Number.MAX_SAFE_INTEGER, ...options });
  await rig.start();
  const sender = new Sender<never>(rig);
  const address = (sent: { from: string; tuple: unknown }) => (inputs ? sent : { from: 'input', tuple: sent });
  const send = (...tuples: never[]) => sender.send(tuples, address);
  return sender.showOn({ ...createComponentHarness<Fields, Named>(rig, 'bolt'), send });
}

function subscribe(stream: Stream<Tuple<Fields>>, keyBy: unknown): Subscription<unknown> {
  if (keyBy === undefined) return stream.shuffleGrouping();
  if (Array.isArray(keyBy)) return stream.fieldsGrouping(...(keyBy as [never]));
  throw new WaterspoutError('INVALID_OPTION', `keyBy must list fields, such as ['word'], not ${preview(keyBy)}`);
}
