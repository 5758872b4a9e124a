import { isUint8Array } from 'node:util/types';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { asBuffer } from '../codec/copy-bytes.js';
import type { Key } from '../codec/fields.js';
import type { BoltNode, Edge } from '../topology/graph.js';

type Fields = Readonly<Record<string, unknown>>;
export type KeyReader = (tuple: unknown) => Key;

export function isScalar(value: unknown): value is Key {
  const type = typeof value;
  return type === 'string' || type === 'number' || type === 'bigint' || type === 'boolean' || value === null;
}

/** Whether a `value` field can be a key just now. */
export function isKeyValue(value: unknown): boolean {
  if (!Array.isArray(value)) return isScalar(value) || isUint8Array(value);
  for (const item of value) if (!isScalar(item)) return false;
  return true;
}

/** Text that two keys share only if they are equal. */
function spell(value: unknown): string {
  if (typeof value === 'string') return `s${value.length}:${value}`;
  if (Array.isArray(value)) return `[${value.map(spell).join('')}]`;
  if (isUint8Array(value)) return `x${value.length}:${asBuffer(value).toString('latin1')}`;
  return `${typeof value === 'bigint' ? 'n' : ''}${value};`;
}

/** Starts every spelt key. A lone surrogate, so that no well-formed string in a `value` field is taken for one. */
const SPELT = '\udc00';

const WORDS = new Map<string, Key>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** What a key was read from: itself, unless it is spelt. */
export function unspell(key: Key): unknown {
  if (typeof key !== 'string' || key[0] !== SPELT) return key;
  let at = SPELT.length;
  const takeUntil = (end: number) => {
    const text = key.slice(at, end);
    at = end;
    return text;
  };
  const takeThrough = (mark: string) => takeUntil(key.indexOf(mark, at) + 1 || key.length).slice(0, -1);
  const read = (): unknown => {
    const kind = key[at];
    if (kind === '[') {
      const items = [];
      for (at++; at < key.length && key[at] !== ']';) items.push(read());
      at++;
      return items;
    }
    if (kind === 's' || kind === 'x') {
      const length = Math.abs(Number(takeThrough(':').slice(1))) || 0;
      const text = takeUntil(at + length);
      return kind === 's' ? text : Buffer.from(text, 'latin1');
    }
    const word = takeThrough(';');
    return WORDS.has(word) ? WORDS.get(word) : /^n-?\d+$/.test(word) ? BigInt(word.slice(1)) : Number(word);
  };
  const value = read();
  // A string of the user's own can begin as a spelt key does.
  return !isScalar(value) && SPELT + spell(value) === key ? value : key;
}

/** The fields of a tuple as the edge's bolt receives it, which wraps them if the edge has a tag. */
export function fieldsOf({ tag }: Edge, tuple: unknown): Fields {
  return (tag === null ? tuple : (tuple as Fields).tuple) as Fields;
}

/** Reads the key from such a tuple. Null unless the edge is a `fieldsGrouping`. */
export function keyReaderOf(edge: Edge): KeyReader | null {
  const { grouping, stream } = edge;
  if (grouping.kind !== 'fields') return null;
  const fields = grouping.fields.map((index) => stream.schema[index]);
  if (fields.length > 1) return (tuple) => SPELT + spell(fields.map(({ name }) => fieldsOf(edge, tuple)[name]));
  const [{ name }] = fields;
  return (tuple) => {
    const value = fieldsOf(edge, tuple)[name];
    return isScalar(value) ? value : SPELT + spell(value);
  };
}

/** `context.keyOf`, which has only the tuple to tell it which input that came from. */
export function keyOfBolt(bolt: BoltNode): KeyReader {
  const inputs = bolt.inputs.map((edge) => ({ edge, read: keyReaderOf(edge), way: wayOf(edge) }));
  const agree = (candidates: typeof inputs) => candidates.every(({ way }) => way === candidates[0].way);
  if (agree(inputs) && inputs[0].read) return inputs[0].read;
  return (tuple) => {
    const candidates = inputs.filter(({ edge }) => couldCarry(edge, tuple));
    const read = candidates[0]?.read;
    if (read && agree(candidates)) return read(tuple);
    const problem = agree(candidates)
      ? 'it did not come by a fieldsGrouping'
      : 'it fits several inputs, which have different keys. Tell them apart with .as(name)';
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `bolt ${JSON.stringify(bolt.id)} has no key for ${preview(tuple)}: ${problem}`,
    );
  };
}

/** Equal for two edges whose keys are read in the same way. */
function wayOf({ grouping, stream, tag }: Edge): string {
  const names = grouping.kind === 'fields' ? grouping.fields.map((index) => stream.schema[index].name) : null;
  return JSON.stringify([tag !== null, names]);
}

function couldCarry({ stream, tag }: Edge, tuple: unknown): boolean {
  if (typeof tuple !== 'object' || tuple === null) return false;
  if (tag !== null) return (tuple as Fields).from === tag && Object.hasOwn(tuple, 'tuple');
  return (
    Object.keys(tuple).length === stream.schema.length && stream.schema.every(({ name }) => Object.hasOwn(tuple, name))
  );
}
