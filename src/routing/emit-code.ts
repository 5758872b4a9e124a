// Generates a stream's emit: the check, each edge's choice, and the call or encoding that delivers the tuple.
// `test/routing/generated.test.ts` shows the result.

import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { block, lines, quote, Source } from '../codec/source.js';
import { TupleCode } from '../codec/tuple-code.js';
import { TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { TaskCell } from '../metrics/board.js';
import { countsItself, isAside } from '../metrics/edge-counts.js';
import { callTooLarge } from '../task/call-limits.js';
import { Gate } from '../task/gate.js';
import type { Route } from '../task/route.js';
import type { Task } from '../task/task.js';
import type { Edge, StreamNode } from '../topology/graph.js';
import { nameOfStream } from '../topology/refusal.js';
import { type Choice, type ChoiceScope, choiceCode, type EdgeWiring } from './choice-code.js';

const NO_TASKS: readonly number[] = Object.freeze([]);

export function compileRoute(
  stream: StreamNode,
  wirings: readonly EdgeWiring[],
  surroundings: Omit<ChoiceScope, 'source' | 'tuples'>,
): Route {
  const source = new Source();
  const tuples = new TupleCode(stream.schema, source);
  const scope = { ...surroundings, source, tuples };
  const { board, settings, onEmit } = scope.run;
  const isDirect = stream.edges.some((edge) => edge.grouping.kind === 'direct');
  const edges = wirings.map((wiring, index) => ({
    wiring,
    name: `to${index}`,
    choice: choiceCode(wiring, `to${index}`, scope),
  }));
  const emit = block(
    'function emit(task, share, tuple, to)',
    tuples.take(nameOfStream(stream), settings.maxTupleBytes),
    ...edges.map(({ choice }) => choice.check ?? null),
    isDirect && `${source.bind('checkDirect', directCheck(stream, wirings))}(task, to);`,
    stream.component.kind === 'spout' && 'task.lastSize = size;',
    `if ((task.gate & ${Gate.full | Gate.sealed | Gate.diverted}) !== 0 && !task.admits(size, ${quote(stream.name)}, share, tuple, to))`,
    `  return ${source.bind('noTasks', NO_TASKS)};`,
    ...stream.edges.map(({ to }) => to.port?.kind === 'rpc' && replyLimitCode(to.index, settings.maxCallBytes, source)),
    `${source.bind('cells', board.cells)}[task.at + ${TaskCell.emitted}]++;`,
    isAside(stream) && `${source.bind('cells', board.cells)}[task.at + ${TaskCell.emittedAside}]++;`,
    onEmit ? `${source.bind('onEmit', onEmit)}(${source.bind('stream', stream)}, ${tuples.build('share')});` : null,
    ...edges.map(({ wiring, name, choice }) => edgeCode(wiring, name, choice, scope)),
    returnCode(edges, source),
  );
  const code = source.compile<Pick<Route, 'emit' | 'snapshot'>>(
    lines(emit, `return { emit, snapshot: (tuple) => (${tuples.snapshot()}) };`),
  );
  return { stream, isDirect, emit: code.emit, snapshot: code.snapshot };
}

/** The tuple as the edge's bolt receives it. */
export function received({ tag }: Edge, tuple: string): string {
  return tag === null ? tuple : `{ from: ${quote(tag)}, tuple: ${tuple} }`;
}

/** Stops a bolt that replies without end, before its replies queue up in front of those to other calls. */
function replyLimitCode(rpc: number, maxCallBytes: number, source: Source): string {
  const tooLarge = source.bind('tooLarge', () => callTooLarge('replies are', maxCallBytes));
  return `if (share.call?.rpc === ${rpc} && (share.call.replyBytes += size + ${TUPLE_OVERHEAD_BYTES}) > ${maxCallBytes}) throw ${tooLarge}();`;
}

function edgeCode(wiring: EdgeWiring, name: string, choice: Choice, scope: ChoiceScope): string {
  const deliver = (target: string) => deliveryCode(wiring, target, choice, scope);
  return lines(
    `const ${name} = ${choice.pick};`,
    choice.gives === 'one' && block('', deliver(name)).trimStart(),
    choice.gives === 'optional' && block(`if (${name} !== undefined)`, deliver(name)),
    choice.gives === 'many' && block(`for (const each of ${name})`, deliver('each')),
    choice.after ?? null,
  );
}

function deliveryCode(
  { edge, origins, accept }: EdgeWiring,
  target: string,
  { candidates }: Choice,
  { source, tuples, run: { board }, executor }: ChoiceScope,
): string {
  // Only these two promise the very objects. The others copy, so that no result depends on where a task landed.
  const mode = edge.grouping.kind === 'localOrShuffle' || edge.grouping.kind === 'none' ? 'share' : 'copy';
  const queue = `${target}.local.push(task, given, share, origin, size);`;
  const local = () =>
    lines(
      `const given = ${received(edge, tuples.build(mode))};`,
      accept === null
        ? queue
        : `if (${target}.task.gate === 0) ${source.bind('accept', accept)}(${target}.task, given, share, origin);\nelse ${queue}`,
    );
  const remote = () =>
    lines(
      `const lane = ${target}.remote, writer = lane.writer;`,
      'if (lane.generation !== share.generation || lane.owner !== share.owner || lane.origin !== origin.id)',
      '  lane.beginRun(share, origin);',
      tuples.write(),
      'lane.added(task);',
    );
  const isLocal = new Set(candidates.map((candidate) => candidate.local !== null));
  return lines(
    countsItself(edge) && `${source.bind('cells', board.cells)}[${board.edgeAt(executor, edge.id)}]++;`,
    `const origin = ${source.bind('origins', origins)}[task.index];`,
    isLocal.size === 2
      ? `${block(`if (${target}.remote === null)`, local())} ${block('else', remote())}`
      : isLocal.has(true)
        ? local()
        : remote(),
  );
}

function returnCode(edges: readonly { name: string; choice: Choice }[], source: Source): string {
  // `emitDirect` returns nothing.
  if (edges.every(({ choice }) => choice.gives === 'optional')) return `return ${source.bind('noTasks', NO_TASKS)};`;
  if (edges.every(({ choice }) => choice.gives === 'one')) {
    return `return ${edges.length === 1 ? `${edges[0].name}.ids` : `[${edges.map(({ name }) => `${name}.id`).join(', ')}]`};`;
  }
  const pushes = edges.map(({ name, choice }) =>
    choice.gives === 'one' ? `ids.push(${name}.id);` : `for (const each of ${name}) ids.push(each.id);`,
  );
  return lines('const ids = [];', ...pushes, 'return ids;');
}

function directCheck(stream: StreamNode, wirings: readonly EdgeWiring[]): (task: Task, to: unknown) => void {
  const wired = new Set<unknown>(wirings.flatMap(({ targets }) => targets.map(({ id }) => id)));
  return ({ run, gate }, to) => {
    if (wired.has(to)) return;
    const ids = stream.edges.flatMap((edge) => run.plan.components[edge.to.index].tasks.map(({ id }): unknown => id));
    // A task that a rebalance brings in knows the next plan, while the route is still that of the last.
    if (gate & Gate.diverted && ids.includes(to)) return;
    const problem =
      to === undefined
        ? 'has subscribers with directGrouping, so use emitDirect'
        : `has no direct subscriber with the task id ${preview(to)}`;
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${nameOfStream(stream)} ${problem}. Their task ids are ${preview(ids)}, as context.tasksOf gives them`,
    );
  };
}
