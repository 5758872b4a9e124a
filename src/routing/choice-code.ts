// Generates the part of an emit that picks an edge's targets.

import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { FieldKind } from '../codec/schema.js';
import { lines, type Source } from '../codec/source.js';
import { fieldVariable, type TupleCode } from '../codec/tuple-code.js';
import { Custom, PartialKey, RoundRobin } from '../grouping/choosers.js';
import { HASH_SEED, hashNumber, hashString, hashValue, keyGroupOf } from '../grouping/hash.js';
import { isKeyValue } from '../grouping/key.js';
import { LeastLoaded } from '../grouping/least-loaded.js';
import { Spread, type SpreadHost } from '../grouping/spread.js';
import { Gate } from '../task/gate.js';
import type { Origin } from '../task/route.js';
import type { Run } from '../task/runtime.js';
import type { Edge } from '../topology/graph.js';
import { nameOf, nameOfStream } from '../topology/refusal.js';
import type { Target } from './target.js';

/** An edge on one executor. */
export interface EdgeWiring {
  readonly edge: Edge;
  /** By the receiving task's index. */
  readonly targets: readonly Target[];
  /** By the sending task's index. */
  readonly origins: readonly Origin[];
  /** Null if no target can be called directly. */
  readonly accept: unknown;
}

export interface Choice {
  /** Statements that can throw. They run for every edge before the tuple goes to any. */
  readonly check?: string;
  /** An expression. */
  readonly pick: string;
  /** `pick` gives one target, one or undefined, or an array. */
  readonly gives: 'one' | 'optional' | 'many';
  readonly candidates: readonly Target[];
  /** A statement for after the delivery. */
  readonly after?: string;
}

export interface ChoiceScope {
  readonly source: Source;
  readonly tuples: TupleCode;
  readonly run: Run;
  readonly executor: number;
  readonly spreadHost: SpreadHost;
}

/** `name` is an identifier that no other edge of the stream has. */
export function choiceCode({ edge, targets }: EdgeWiring, name: string, scope: ChoiceScope): Choice {
  const { source, run, executor } = scope;
  const { grouping } = edge;
  const among = (candidates: readonly Target[], index: () => string): Choice => ({
    pick:
      candidates.length === 1
        ? source.bind('target', candidates[0])
        : `${source.bind('targets', candidates)}[${index()}]`,
    gives: 'one',
    candidates,
  });
  const inTurn = (candidates: readonly Target[]) =>
    among(candidates, () => `${source.bind('turns', new RoundRobin(candidates.length, executor))}.next()`);

  switch (grouping.kind) {
    case 'shuffle':
      return inTurn(targets);
    case 'global':
      return inTurn([targets[0]]);
    case 'all':
      return { pick: source.bind('targets', targets), gives: 'many', candidates: targets };
    case 'direct':
      return {
        pick: `${source.bind('byId', new Map(targets.map((target) => [target.id, target])))}.get(to)`,
        gives: 'optional',
        candidates: targets,
      };
    case 'localOrShuffle':
    case 'none': {
      const workerOf = (index: number) => run.plan.executors[index].worker;
      const inWorker = targets.filter(({ plan }) => workerOf(plan.executor) === workerOf(executor));
      const near = inWorker.filter((target) => target.local !== null);
      const far = inWorker.filter((target) => target.local === null);
      if (near.length === 0 && far.length > 1) {
        return { pick: `${source.bind('leastLoaded', new LeastLoaded(far))}.next()`, gives: 'one', candidates: far };
      }
      if (near.length === 0 || far.length === 0) return inTurn(inWorker.length > 0 ? inWorker : targets);
      const spread = source.bind('spread', new Spread(near, far, scope.spreadHost));
      return {
        pick: `${spread}.next(size)`,
        gives: 'one',
        candidates: inWorker,
        after: `if (${spread}.isTiming) ${spread}.timed();`,
      };
    }
    case 'fields':
    case 'partialKey': {
      const index = () => {
        const hashed = hashCode(edge, grouping.fields, source);
        if (grouping.kind === 'partialKey')
          return `${source.bind('partialKey', new PartialKey(targets.length))}.next(${hashed})`;
        const owners = source.bind('keyGroups', run.plan.components[edge.to.index].keyGroups);
        return `${owners}[${source.bind('keyGroupOf', keyGroupOf)}(${hashed})]`;
      };
      return { ...among(targets, index), check: keyCheckCode(edge, grouping.fields, source) };
    }
    case 'custom': {
      const where = `The customGrouping of ${nameOf(edge.to)} on ${nameOfStream(edge.stream)}`;
      const custom = new Custom(
        grouping.choose,
        targets.map(({ id }) => id),
        where,
      );
      const choose = source.bind('choose', (tuple: unknown) => custom.next(tuple).map((index) => targets[index]));
      return {
        // A tuple that is put off is emitted again, and only then are its tasks known.
        check: `const ${name}Chosen = task.gate & ${Gate.diverted} ? null : ${choose}(${scope.tuples.build('share')});`,
        pick: `${name}Chosen`,
        gives: 'many',
        candidates: targets,
      };
    }
  }
}

/** `hashValue` takes any key. These save it from asking what the commonest ones are. */
const HASHERS: Partial<Record<FieldKind, (running: number, value: never) => number>> = {
  string: hashString,
  number: hashNumber,
  int32: hashNumber,
};

function hashCode({ stream }: Edge, fields: readonly number[], source: Source): string {
  return fields.reduce((running, index) => {
    const { kind, optional } = stream.schema[index];
    const hasher = (optional ? undefined : HASHERS[kind]) ?? hashValue;
    return `${source.bind('hash', hasher)}(${running}, ${fieldVariable(index)})`;
  }, String(HASH_SEED));
}

function keyCheckCode({ stream, to }: Edge, fields: readonly number[], source: Source): string {
  const checks = fields
    .filter((index) => stream.schema[index].kind === 'value')
    .map((index) => {
      const check = (value: unknown) => {
        if (isKeyValue(value)) return;
        throw new WaterspoutError(
          'INVALID_TUPLE',
          `${nameOfStream(stream)}: ${nameOf(to)} groups by field ${JSON.stringify(stream.schema[index].name)}, ` +
            `so that must hold a scalar or an array of them, not ${preview(value)}`,
        );
      };
      return `${source.bind('checkKey', check)}(${fieldVariable(index)});`;
    });
  return lines(...checks);
}
