// What a topology may ask for and Storm cannot give.

import type { ComponentDescription, GraphDescription } from '../../index.js';
import { componentOf } from '../description.js';
import { DEAD_LETTERS, type Definition } from '../guest/streams.js';
import { SHELL } from '../shell/options.js';
import { showsFinish } from './finish.js';

/** One sentence for each. */
export function refusalsOf(graph: GraphDescription, definitions: ReadonlyMap<string, Definition>): string[] {
  const name = /[/.:\\]/.test(graph.name) ? [`The name "${graph.name}" has one of / . : \\. Rename the topology`] : [];
  const own = graph.components.flatMap((component) =>
    [...problemsOf(component, definitions.get(component.id) as Definition, graph)].map(
      (problem) => `${component.port?.kind ?? component.kind} ${JSON.stringify(component.id)} ${problem}`,
    ),
  );
  return [...name, ...own];
}

function* problemsOf(
  { id, kind, port, streams, inputs }: ComponentDescription,
  definition: Definition,
  graph: GraphDescription,
): Generator<string, void, void> {
  if (port) return yield 'needs a host application, and on Storm there is none. Use a spout or a bolt';
  if (SHELL in definition) yield 'is a shell component, which Storm runs itself. Put it in a Flux file of your own';
  if ([id, ...streams.map(({ name }) => name)].some((name) => name.startsWith('__'))) {
    yield 'has an id or a stream that starts with __, which Storm keeps for itself. Rename it';
  }
  if (kind === 'bolt' && showsFinish(String(definition.open))) {
    yield 'has finish, and on Storm the input never ends. Emit running results from execute or tick';
  }
  for (const [index, { component, stream, grouping }] of inputs.entries()) {
    if (grouping === 'custom') yield 'has a customGrouping, which on Storm must be a Java class. Use directGrouping';
    if (inputs.slice(0, index).some((earlier) => earlier.component === component && earlier.stream === stream)) {
      yield `subscribes twice to one stream of "${component}", and Storm would keep only one. Emit on two streams`;
    }
    const source = componentOf(graph, component);
    const hasTables = source.streams[0].fields.some(({ type }) => type === 'flatbuffer');
    if (stream === DEAD_LETTERS && source.kind === 'spout' && hasTables) {
      yield `takes the deadLetters of "${component}", whose flatbuffer field they cannot carry on Storm. Make it bytes`;
    }
  }
}
