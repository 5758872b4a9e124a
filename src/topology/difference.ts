import { DEFAULT_STREAM } from './declaration.js';
import type { ComponentDescription, GraphDescription, InputDescription, StreamDescription } from './describe.js';
import { nameOf } from './refusal.js';

/** Where two descriptions first differ, such as `bolt "count": tickMs is 5 in the first and 9 in the second`. */
export function firstDifference(first: GraphDescription, second: GraphDescription): string | null {
  return (
    differ("the topology's name", JSON.stringify(first.name), JSON.stringify(second.name)) ??
    listsDiffer('component', first.components, second.components, nameOf, componentsDiffer)
  );
}

function componentsDiffer(first: ComponentDescription, second: ComponentDescription): string | null {
  const where = nameOf(first);
  const nameOfStream = (stream: StreamDescription): string => JSON.stringify(stream.name);
  const streamsDiffer = (one: StreamDescription, other: StreamDescription): string | null =>
    listsDiffer(`${where}, stream ${nameOfStream(one)}: field`, one.fields, other.fields, spellField);
  return (
    listsDiffer(`${where}: stream`, first.streams, second.streams, nameOfStream, streamsDiffer) ??
    listsDiffer(`${where}: input`, first.inputs, second.inputs, spellInput) ??
    optionsDiffer(where, first, second)
  );
}

function optionsDiffer(where: string, first: ComponentDescription, second: ComponentDescription): string | null {
  for (const key of Object.keys(first) as (keyof ComponentDescription)[]) {
    const difference = differ(`${where}: ${key}`, JSON.stringify(first[key]), JSON.stringify(second[key]));
    if (difference !== null) return difference;
  }
  return null;
}

/** Order counts, since ids and byte layouts follow from it. `within` compares two items that are spelt alike. */
function listsDiffer<T>(
  what: string,
  first: readonly T[],
  second: readonly T[],
  spell: (item: T) => string,
  within?: (one: T, other: T) => string | null,
): string | null {
  for (let index = 0; index < Math.max(first.length, second.length); index++) {
    const [one, other] = [first, second].map((list) => (index < list.length ? spell(list[index]) : 'missing'));
    const difference = differ(`${what} ${index + 1}`, one, other) ?? within?.(first[index], second[index]);
    if (difference) return difference;
  }
  return null;
}

function differ(what: string, first: string, second: string): string | null {
  return first === second ? null : `${what} is ${first} in the first and ${second} in the second`;
}

function spellField({ name, type }: StreamDescription['fields'][number]): string {
  return `${JSON.stringify(name)} (${type})`;
}

/** As the user wrote it, such as `"split".fieldsGrouping("word")`. */
function spellInput({ component, stream, grouping, fields = [], as }: InputDescription): string {
  const call = (method: string, names: readonly string[]): string =>
    `.${method}(${names.map((name) => JSON.stringify(name)).join(', ')})`;
  return (
    JSON.stringify(component) +
    (stream === DEFAULT_STREAM ? '' : call('stream', [stream])) +
    call(`${grouping}Grouping`, fields) +
    (as === undefined ? '' : call('as', [as]))
  );
}
