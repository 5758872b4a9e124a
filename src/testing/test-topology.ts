import type { Emit, Fields } from '../codec/fields.js';
import { DEFAULT_STREAM, declared, STREAM } from '../topology/declaration.js';
import type { Input, Rpc } from '../topology/ports.js';
import type { Stream } from '../topology/streams.js';
import type { Topology } from '../topology/topology.js';
import { createHarness, type Harness } from './harness.js';
import { Rig, type TestOptions } from './rig.js';
import { type Outcomes, Sender } from './sender.js';

export interface TopologyHarness extends Harness, Outcomes<object> {
  /** All that a stream has carried so far, from every task. */
  emitted<T>(stream: Stream<T>): T[];
  emitted<T = Readonly<Record<string, unknown>>>(component: string, stream?: string): T[];
  /** Gives an input these tuples at once, each tracked. No time passes. */
  send<F extends Fields>(input: Input<F>, ...tuples: NoInfer<Emit<F>>[]): Promise<void>;
  /** As `App.call`. Time passes until the call is over. */
  call<Q, R>(rpc: Rpc<Q, R>, request: NoInfer<Q>, options?: { timeoutMs?: number }): Promise<R[]>;
}

/** Opens every task, and runs what needs no time to pass. The topology's module is never imported. */
export async function testTopology(topology: Topology, options: TestOptions = {}): Promise<TopologyHarness> {
  const rig = new Rig(topology, options);
  await rig.start();
  const sender = new Sender<object>(rig);
  return sender.showOn<Omit<TopologyHarness, keyof Outcomes<object>>>({
    ...createHarness(rig),
    emitted<T>(source: Stream<T> | string, name: string = DEFAULT_STREAM) {
      const stream = declared(source, STREAM);
      if (!stream) return rig.recorder.read<T>(source as string, name);
      return rig.recorder.read<T>(stream.component.id as string, stream.name as string);
    },
    send: (input, ...tuples) => sender.send(tuples, (tuple) => ({ from: input?.id, tuple })),
    call: (rpc, request, callOptions) =>
      rig.waitFor(async () => (await rig.ports.rpc(rpc).call(request, callOptions)) as never[], 'answer the call'),
  });
}
