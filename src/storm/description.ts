// Looking things up in what `describe` gives.

import type { ComponentDescription, GraphDescription, InputDescription } from '../index.js';

export type FieldList = ComponentDescription['streams'][number]['fields'];

/** Dead letters are the one stream that is not described. */
const LETTER_FIELDS: FieldList = ['tuple', 'failure'].map((name) => ({ name, type: 'value' }));

export function componentOf({ components }: GraphDescription, id: string): ComponentDescription {
  return components.find((component) => component.id === id) as ComponentDescription;
}

export function fieldListOf(graph: GraphDescription, component: string, stream: string): FieldList {
  return componentOf(graph, component).streams.find(({ name }) => name === stream)?.fields ?? LETTER_FIELDS;
}

export function edgesOf({ components }: GraphDescription): (InputDescription & { readonly to: string })[] {
  return components.flatMap(({ id, inputs }) => inputs.map((input) => ({ ...input, to: id })));
}
