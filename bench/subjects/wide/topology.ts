// Runs one feature or one payload through a topology. Its rate counts a tuple once for each hop.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { type App, type Fields, type Input, type Options, type Output, type Stream, start, Topology } from 'waterspout';
import { fromIterable } from 'waterspout/io';
import { gaugesOf } from '../shared/pipeline.js';
import { steadyRate, type Timing } from '../shared/steady-rate.js';
import { chain, FEATURES, type Feature, type FeatureName, type Usual } from './features.js';
import { assertReceived, fieldsOf, type Item, itemMaker, type PayloadName, Receipts } from './payloads.js';

export interface TopologyParams extends Timing {
  readonly options: Pick<Options, 'threads' | 'workers'>;
  readonly payload: PayloadName;
  /** Without one, the source feeds the sink. */
  readonly feature?: FeatureName;
  readonly source?: Feature['source'];
}

const featureOf = ({ feature, source }: TopologyParams): Feature =>
  feature ? FEATURES[feature] : { source, middle: chain(0) };

function addSource(topology: Topology, payload: PayloadName, { source, retry }: Feature) {
  const output = fieldsOf(payload);
  if (source === 'host') return topology.input('source', { output });
  if (source === 'iterable') {
    const items = fromIterable(output, function* (context) {
      const itemOf = itemMaker(payload);
      let sent = 0;
      try {
        for (;;) yield itemOf(sent++);
      } finally {
        context.gauge('sent').set(sent);
      }
    });
    return topology.spout('source', items);
  }
  return topology.spout('source', {
    output,
    retry,
    open(context) {
      const itemOf = itemMaker(payload);
      const isTracked = source !== 'untracked';
      let sent = 0;
      return {
        nextTuple: (out) => void out.emit(itemOf(sent++), isTracked ? sent : null),
        close: () => context.gauge('sent').set(sent),
      };
    },
  });
}

function assemble(params: TopologyParams) {
  const topology = new Topology('wide', import.meta.url);
  const feature = featureOf(params);
  const { middle = chain(1), grouping = (from) => from.shuffleGrouping(), sink, openSink } = feature;
  const source = addSource(topology, params.payload, feature);
  const last = middle(topology, source as unknown as Stream<Usual>);
  if (sink === 'host') return { topology, source, output: topology.output('sink', last) as Output<Item> };
  topology.bolt('sink', {
    ...sink,
    inputs: [grouping(last)],
    open(context) {
      const receipts = new Receipts(params.payload);
      return {
        ...(openSink?.(receipts) ?? { execute: (item) => receipts.add(item) }),
        close() {
          for (const name of ['count', 'checksum'] as const) context.gauge(name).set(receipts[name]);
        },
      };
    },
  });
  return { topology, source };
}

export default (params: TopologyParams) => assemble(params).topology;

/** Gives the way to stop, which says how many it offered. */
function keepOffering(app: App, input: Input<Fields>, payload: PayloadName): () => number {
  const itemOf = itemMaker(payload);
  let sent = 0;
  let isOver = false;
  const offerSome = () => {
    for (let left = 1024; left > 0 && app.offer(input, itemOf(sent)); left--) sent++;
  };
  (async () => {
    for (; !isOver; await nextTurn()) offerSome();
  })();
  return () => {
    isOver = true;
    return sent;
  };
}

export async function measure(params: TopologyParams) {
  const { topology, source, output } = assemble(params);
  const app = await start(topology, { ...params.options, params: { ...params } });
  const onHost = new Receipts(params.payload);
  if (output) app.subscribe(output, (item) => onHost.add(item));
  const stopOffering = params.source === 'host' ? keepOffering(app, source as Input<Fields>, params.payload) : null;
  const rate = await steadyRate(params, async () =>
    Object.values((await app.metrics()).components).reduce((sum, { executed }) => sum + executed, 0),
  );
  const offered = stopOffering?.();
  await app.stop();

  const metrics = await app.metrics();
  const checksums = gaugesOf(metrics, 'sink', 'checksum');
  const tasks = gaugesOf(metrics, 'sink', 'count').map((count, index) => ({ count, checksum: checksums[index] }));
  assertReceived(offered ?? gaugesOf(metrics, 'source', 'sent')[0], [onHost, ...tasks], featureOf(params).copies);
  return { rate };
}
