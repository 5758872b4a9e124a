import { isRecord } from '../../base/is-record.js';
import type { Context } from '../../index.js';
import { componentOf, fieldListOf } from '../description.js';
import type { Source } from '../wire/serializer.js';
import { Layout } from './fields.js';

type Reader = (tuple: unknown) => unknown[];

/** Gives any input of this bolt as a list of values. */
export function inputReader(context: Context): (tuple: unknown, source: Source) => unknown[] {
  const graph = context.describe();
  const { inputs } = componentOf(graph, context.component);
  const readers = new Map<string, Map<string, Reader>>();
  for (const { component, stream } of inputs) {
    const layout = new Layout(fieldListOf(graph, component, stream));
    const tags = inputs.filter((other) => other.component === component && other.stream === stream).map(({ as }) => as);
    const plain: Reader = (tuple) => layout.valuesOf(tuple as never);
    const tagged: Reader = (given) =>
      plain(isRecord(given) && tags.includes(given.from as string) ? given.tuple : given);
    const reader = tags.every((tag) => tag === undefined) ? plain : tagged;
    readers.getOrInsert(component, new Map()).set(stream, reader);
  }
  return (tuple, { component, stream }) => readers.get(component)?.get(stream)?.(tuple) as unknown[];
}
