// A DRPC function takes one string and returns one. This is how the fields of an rpc become those.

import { isRecord } from '../base/is-record.js';
import { suggest } from '../base/nearest.js';
import { messageOf, preview } from '../base/preview.js';
import { type ComponentDescription, type Topology, WaterspoutError } from '../index.js';
import { badRequest } from './errors.js';

export interface DrpcFunction {
  readonly name: string;
  requestOf(args: string): unknown;
  resultOf(replies: readonly unknown[]): string;
}

type FieldList = ComponentDescription['streams'][number]['fields'];

const JSON_TYPES = /^(?:string|number|int32|boolean|value)\??$/;

/** By name: the rpcs that are `chosen`, or all. Throws if there is none, or one that strings cannot carry. */
export function functionsOf(topology: Topology, chosen: readonly string[] | undefined): Map<string, DrpcFunction> {
  const { components } = topology.describe();
  const streams = new Map(components.map(({ id, streams }) => [id, streams]));
  const rpcs = new Map(
    components.flatMap(({ port, inputs: [from] }) => {
      if (port?.kind !== 'rpc') return [];
      const reply = streams.get(from.component)?.find(({ name }) => name === from.stream)?.fields as FieldList;
      return [[port.name, { request: components[port.request].streams[0].fields, reply }] as const];
    }),
  );
  if (rpcs.size === 0) {
    throw new WaterspoutError('INVALID_TOPOLOGY', 'DRPC has nothing to serve. Declare a function with topology.rpc()');
  }
  const functionOf = (name: string): DrpcFunction => {
    const rpc = rpcs.get(name);
    if (!rpc) throw new WaterspoutError('INVALID_OPTION', noSuchFunction(name, rpcs));
    for (const side of ['request', 'reply'] as const) assertCarried(name, side, rpc[side]);
    return { name, requestOf: requestReader(rpc.request), resultOf: resultWriter(rpc.reply) };
  };
  return new Map((chosen ?? [...rpcs.keys()]).map((name) => [name, functionOf(name)]));
}

export function noSuchFunction(name: string, known: ReadonlyMap<string, unknown>): string {
  return `There is no function ${preview(name)}. ${suggest(name.slice(0, 100), [...known.keys()])}`;
}

function assertCarried(rpc: string, side: string, fields: FieldList): void {
  const field = fields.find(({ type }) => !JSON_TYPES.test(type));
  if (!field) return;
  throw new WaterspoutError(
    'INVALID_TOPOLOGY',
    `DRPC cannot serve the rpc ${JSON.stringify(rpc)}: its ${side} has the ${field.type} field ${JSON.stringify(field.name)}, ` +
      'which neither text nor JSON can carry. Make it a string, or leave this rpc out with the option rpcs of serveDrpc',
  );
}

function soleString(fields: FieldList): string | null {
  return fields.length === 1 && fields[0].type === 'string' ? fields[0].name : null;
}

function requestReader(fields: FieldList): DrpcFunction['requestOf'] {
  const field = soleString(fields);
  if (field !== null) return (args) => ({ [field]: args });
  const expected = `The arguments must be a JSON object with the fields ${preview(fields.map(({ name }) => name))}`;
  return (args) => {
    let request: unknown;
    try {
      // `trim` also drops the byte order mark of a file that was posted as it is.
      request = JSON.parse(args.trim() || '{}');
    } catch (error) {
      throw badRequest(`${expected}: ${messageOf(error)}`);
    }
    if (!isRecord(request)) throw badRequest(`${expected}, not ${preview(request)}`);
    return request;
  };
}

function resultWriter(fields: FieldList): DrpcFunction['resultOf'] {
  const field = soleString(fields);
  if (field === null) return (replies) => JSON.stringify(replies, refuseLoss);
  return (replies) => {
    if (replies.length !== 1) {
      throw new Error(
        `A function whose reply is one string must reply once, and this call had ${replies.length} replies`,
      );
    }
    const result = (replies[0] as Record<string, string>)[field];
    if (!result.isWellFormed()) throw new Error('The reply has half of a surrogate pair, which UTF-8 cannot carry');
    return result;
  };
}

/** JSON would silently make null of NaN, and {} of a Map. */
function refuseLoss(this: Record<string, unknown>, key: string): unknown {
  const value = this[key];
  const isPlain =
    typeof value === 'object'
      ? value === null || Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value))
      : typeof value !== 'bigint' && (typeof value !== 'number' || Number.isFinite(value));
  if (isPlain) return value;
  throw new Error(`A reply has ${preview(value)} at ${JSON.stringify(key)}, which JSON cannot carry`);
}
