import * as fc from 'fast-check';
import { graphOf } from '../../src/topology/build-graph.js';
import { Topology } from '../../src/topology/topology.js';

export const open = () => ({});

/** A topology with the spout "words", and whatever `declare` adds to it. */
export function topologyWith(declare, spoutDefinition = {}) {
  const topology = new Topology('test', import.meta.url);
  const words = topology.spout('words', { output: { word: 'string', count: 'int32' }, open, ...spoutDefinition });
  declare({ topology, words, bolt: (id, inputs, more = {}) => topology.bolt(id, { inputs, open, ...more }) });
  return topology;
}

export const graphWith = (declare, spoutDefinition?) => graphOf(topologyWith(declare, spoutDefinition));

const anyInput = fc.record({
  from: fc.nat(),
  grouping: fc.constantFrom('shuffleGrouping', 'noneGrouping', 'fieldsGrouping'),
});

const anyBolt = fc.record({
  first: anyInput,
  added: fc.array(anyInput, { maxLength: 2 }),
  definition: fc.record({
    parallelism: fc.oneof(fc.constant('auto'), fc.integer({ min: 1, max: 9 })),
    isolated: fc.nat(5).map((roll) => roll === 0),
  }),
});

/** Each bolt has one input from an earlier component, so the spout leads to it. The others come from anywhere. */
export const anyGraph = fc.array(anyBolt, { maxLength: 10 }).map((bolts) =>
  graphWith(({ words, bolt }) => {
    const handles = [words];
    const subscribe = ({ from, grouping }) => handles[from % handles.length][grouping]('word');
    for (const [index, { first, definition }] of bolts.entries()) {
      handles.push(bolt(`bolt${index}`, [subscribe(first)], { output: { word: 'string' }, ...definition }));
    }
    for (const [index, { added }] of bolts.entries()) {
      for (const input of added) handles[index + 1].addInput(subscribe(input));
    }
  }),
);
