import { custom } from 'zod/mini';
import { isRecord } from '../base/is-record.js';
import { suggest } from '../base/nearest.js';
import { between, checkGroup, invalidOption, type Rule } from '../base/option-rules.js';
import { type Options, resolveSettings } from '../base/options.js';
import { preview } from '../base/preview.js';
import type { WaitStrategy } from '../base/settings.js';
import type { Fields } from '../codec/fields.js';
import type { Schema } from '../codec/schema.js';
import { loadAddon } from '../link/addon.js';
import { createRing } from '../link/ring-link.js';
import { type Signature, signatureOf } from './fields.js';

export interface ChannelOptions extends Pick<Options, 'ringBytes' | 'maxTupleBytes' | 'wait'> {
  /** Default 1, at most 256. Order is kept per writer. */
  writers?: number | undefined;
  /** The readers that each see every tuple, by name. A list of names makes one follow those others. */
  readers?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** Survives `postMessage` and `workerData`. */
export interface ChannelHandle<F extends Fields> {
  /** Never set: it carries the type. */
  readonly fields?: F;
}

/** What a handle really holds. */
export interface Layout {
  readonly signature: Signature;
  /** One for each writer. */
  readonly rings: readonly SharedArrayBuffer[];
  /** A byte for each writer, and then for each reader. `roll.ts` gives them their meaning. */
  readonly roll: SharedArrayBuffer;
  readonly readers: readonly string[];
  /** One for each reader. */
  readonly escrowIds: readonly number[];
  /** For each reader, those that it follows. */
  readonly leaders: readonly (readonly number[])[];
  readonly ringBytes: number;
  readonly maxTupleBytes: number;
  readonly wait: WaitStrategy;
  readonly cores: number;
}

const MAX_WRITERS = 256;
const MAX_READERS = 63;
const LONE_READER = { default: [] };

/** `resolveSettings` has the rule. */
const AS_FOR_START: Rule = { schema: custom(() => true), expected: '' };

const RULES: Readonly<Record<keyof ChannelOptions, Rule>> = {
  writers: between(1, MAX_WRITERS),
  readers: {
    schema: custom(areReaders),
    expected: `an object with 1 to ${MAX_READERS} names, each with a list of those it follows, such as { log: [], apply: ['log'] }`,
  },
  ringBytes: AS_FOR_START,
  maxTupleBytes: AS_FOR_START,
  wait: AS_FOR_START,
};

function areReaders(readers: unknown): boolean {
  const lists = isRecord(readers) ? Object.values(readers) : [];
  const isNames = (list: unknown) => Array.isArray(list) && list.every((name) => typeof name === 'string');
  return lists.length >= 1 && lists.length <= MAX_READERS && lists.every(isNames);
}

export function createLayout(schema: Schema, options: unknown): Layout {
  const { writers = 1, readers = LONE_READER, ...rest } = checkGroup<ChannelOptions>(RULES, options, null, '');
  const { ringBytes, maxTupleBytes, wait, cores } = resolveSettings(undefined, { ...rest, threads: 1 }).settings;
  const names = Object.keys(readers);
  const leaders = Object.values<readonly string[]>(readers).map((list) => list.map((name) => findReader(names, name)));
  refuseCycles(names, leaders);
  return {
    signature: signatureOf(schema),
    rings: Array.from({ length: writers }, () => createRing(ringBytes, leaders)),
    roll: new SharedArrayBuffer(writers + names.length),
    readers: names,
    escrowIds: names.map(() => loadAddon().newEscrowId()),
    leaders,
    ringBytes,
    maxTupleBytes,
    wait,
    cores,
  };
}

export function layoutOf(handle: unknown): Layout {
  if (isRecord(handle) && handle.roll instanceof SharedArrayBuffer) return handle as unknown as Layout;
  throw invalidOption(
    `Channel.open takes a channel's handle, sent by postMessage or workerData, but was given ${preview(handle)}`,
  );
}

export function findReader(names: readonly string[], name: string): number {
  if (names.includes(name)) return names.indexOf(name);
  throw invalidOption(`The channel has no reader ${preview(name)}. ${suggest(String(name), names)}`);
}

function refuseCycles(names: readonly string[], leaders: Layout['leaders']): void {
  const cleared = new Set<number>();
  const visit = (reader: number, path: readonly number[]): void => {
    if (path.includes(reader)) {
      const cycle = [...path.slice(path.indexOf(reader)), reader].map((index) => JSON.stringify(names[index]));
      throw invalidOption(`Readers cannot follow each other in a cycle, but ${cycle.join(' follows ')}`);
    }
    if (cleared.has(reader)) return;
    for (const leader of leaders[reader]) visit(leader, [...path, reader]);
    cleared.add(reader);
  };
  for (const reader of names.keys()) visit(reader, []);
}
