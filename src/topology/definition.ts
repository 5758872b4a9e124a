// Checks the keys and the plain values of a spout's or bolt's definition.

import { isRecord } from '../base/is-record.js';
import { isSlipOf, suggest } from '../base/nearest.js';
import { preview } from '../base/preview.js';
import type { Fields } from '../codec/fields.js';
import { isPlainFunction, METHODS } from './check-task.js';
import type { BoltDefinition, Named, SpoutDefinition } from './components.js';
import { KEY_GROUPS } from './plan.js';
import { invalid } from './refusal.js';

export interface Definitions {
  spout: SpoutDefinition<Fields, Named, unknown>;
  bolt: BoltDefinition<unknown, Fields, Named> & { inputs?: readonly unknown[] };
}

interface Rule {
  /** Completes "must be". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
  readonly required?: true;
  /** For an object, which may have no other keys. */
  readonly keys?: Rules;
}
type Rules = Readonly<Record<string, Rule>>;

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 1;
const COUNT: Rule = { expected: 'a whole number from 1', accepts: isCount };
const FLAG: Rule = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };

const millisecondsFrom = (leastMs: number): Rule => ({
  expected: `a finite number of milliseconds from ${leastMs}`,
  accepts: (value) => Number.isFinite(value) && (value as number) >= leastMs,
});

const openReturning = (example: string): Rule => ({
  expected: `a function that makes a task, such as () => (${example})`,
  accepts: isPlainFunction,
  required: true,
});

const COMMON: Rules = {
  output: { expected: "a map of names to types, such as { word: 'string' }", accepts: isRecord },
  streams: { expected: "a map of names to fields, such as { late: { word: 'string' } }", accepts: isRecord },
  parallelism: {
    expected: `'auto' or a whole number from 1 to ${KEY_GROUPS}`,
    accepts: (value) => value === 'auto' || (isCount(value) && value <= KEY_GROUPS),
  },
  fixedParallelism: FLAG,
  isolated: FLAG,
  restartable: FLAG,
};

const RULES: Readonly<Record<keyof Definitions, Rules>> = {
  spout: {
    ...COMMON,
    maxSpoutPending: {
      expected: `'auto' or ${COUNT.expected}`,
      accepts: (value) => value === 'auto' || isCount(value),
    },
    retry: {
      expected: 'an object such as { attempts: 3, backoffMs: 100 }',
      accepts: isRecord,
      keys: { attempts: { ...COUNT, required: true }, backoffMs: millisecondsFrom(0) },
    },
    rejects: { expected: 'value()', accepts: (value) => isRecord(value) && value.codec === 'value' },
    open: openReturning('{ nextTuple(out) { … } }'),
  },
  bolt: {
    ...COMMON,
    inputs: { expected: 'an array of subscriptions, such as [words.shuffleGrouping()]', accepts: Array.isArray },
    tickMs: millisecondsFrom(1),
    concurrency: COUNT,
    batch: {
      expected: 'an object such as { maxSize: 100, lingerMs: 5 }',
      accepts: isRecord,
      keys: { maxSize: COUNT, lingerMs: millisecondsFrom(0) },
    },
    open: openReturning('{ execute(tuple, out) { … } }'),
  },
};

/** `where` names the component in errors. */
export function checkDefinition<Kind extends keyof Definitions>(
  kind: Kind,
  definition: unknown,
  where: string,
): Definitions[Kind] {
  if (!isRecord(definition)) {
    throw invalid(`${where}: its definition must be an object with an open function, but is ${preview(definition)}`);
  }
  for (const key of Object.keys(definition)) {
    if (!Object.hasOwn(RULES[kind], key)) checkOtherKey(kind, definition, key, where);
  }
  checkValues(RULES[kind], definition, `${where}: `);
  return definition as unknown as Definitions[Kind];
}

/** An instance of a class has members of its own, so there only those that look meant for us are refused. */
function checkOtherKey(kind: keyof Definitions, definition: Record<string, unknown>, key: string, where: string): void {
  const value = definition[key];
  if (value === undefined) return;
  const isMethod = typeof value === 'function';
  const otherKind = kind === 'spout' ? 'bolt' : 'spout';
  if (!isMethod && Object.hasOwn(RULES[otherKind], key)) {
    throw invalid(`${where}: ${key} is for ${otherKind}s only. Remove it`);
  }
  if (isPlainObject(definition)) {
    const advice = METHODS[kind].includes(key)
      ? 'It belongs in the object that open returns'
      : suggest(key, Object.keys(RULES[kind]));
    throw invalid(`${where}: unknown key ${JSON.stringify(key)}. ${advice}`);
  }
  const candidates = isMethod ? ['open'] : Object.keys(RULES[kind]);
  const meant = candidates.find((ours) => definition[ours] === undefined && isSlipOf(key, ours));
  if (meant !== undefined) {
    throw invalid(
      `${where}: unknown key ${JSON.stringify(key)}. Did you mean "${meant}"? If it is a member of your own, rename it`,
    );
  }
}

/** Of any realm, since test runners load modules into one of their own. */
function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function checkValues(rules: Rules, values: Record<string, unknown>, prefix: string): void {
  for (const [key, rule] of Object.entries(rules)) {
    const value = values[key];
    if (value === undefined && !rule.required) continue;
    if (!rule.accepts(value)) {
      const found = value === undefined ? 'missing' : preview(value);
      throw invalid(`${prefix}${key} must be ${rule.expected}, but is ${found}`);
    }
    if (rule.keys) checkNested(rule.keys, value as Record<string, unknown>, `${prefix}${key}`);
  }
}

function checkNested(rules: Rules, values: Record<string, unknown>, where: string): void {
  const unknown = Object.keys(values).find((key) => !Object.hasOwn(rules, key));
  if (unknown !== undefined) {
    throw invalid(`${where} has the unknown key ${JSON.stringify(unknown)}. ${suggest(unknown, Object.keys(rules))}`);
  }
  checkValues(rules, values, `${where}.`);
}
