// Generates the way into a bolt: the call to its `execute`, and the decoder of its inputs. Each bolt has its own copy,
// so that V8 sees one callee at every call and can inline a whole chain of bolts.

import type { Call } from '../ack/call.js';
import type { Share } from '../ack/share.js';
import { block, lines, Source } from '../codec/source.js';
import { TupleCode } from '../codec/tuple-code.js';
import { type Board, ExecutorCell, TaskCell } from '../metrics/board.js';
import { BoltOut } from '../task/bolt-out.js';
import { PAST_DEADLINE } from '../task/call-limits.js';
import { Gate } from '../task/gate.js';
import type { BoltCode, Origin, Route } from '../task/route.js';
import type { Runtime } from '../task/runtime.js';
import type { BoltNode } from '../topology/graph.js';
import { received } from './emit-code.js';
import type { FeedFrames } from './inbound.js';

/** The class of a bolt's inputs. */
export function compileOut(defaultRoute: Route): BoltCode['Out'] {
  const source = new Source();
  source.bind('BoltOut', BoltOut);
  source.bind('route', defaultRoute);
  return source.compile(`class Out {
  constructor(task, share, origin, tuple) {
    this.task = task;
    this.share = share;
    this.origin = origin;
    this.tuple = tuple;
    this.state = 0;
    this.index = 0;
    this.hasEmitted = false;
  }
  emit(tuple, anchors) {
    this.hasEmitted = true;
    if (anchors === undefined && this.share !== null) return route.emit(this.task, this.share, tuple, undefined);
    return super.emit(tuple, anchors);
  }
}
Object.setPrototypeOf(Out.prototype, BoltOut.prototype);
return Out;`);
}

export function compileBolt(bolt: BoltNode, Out: BoltCode['Out'], board: Board, runtime: Runtime): BoltCode {
  const source = new Source();
  source.bind('Out', Out);
  source.bind('cells', board.cells);
  const running = board.executorAt(runtime.executor) + ExecutorCell.running;
  return source.compile<BoltCode>(`const execute = (task, tuple, share, origin, key) => {
  const out = new Out(task, share, origin, tuple);
  const caller = cells[${running}];
  cells[${running}] = task.id;
  cells[task.at + ${TaskCell.executed}]++;
  task.gate |= ${Gate.running};
  try {
    const result = task.bolt.execute(tuple, out);
    if (out.state === 0 && typeof result?.then !== 'function') {
      out.share = null;
      cells[task.at + ${TaskCell.acked}]++;
    } else task.afterExecute(out, result, key);
  } catch (error) {
    task.inputs.fail(out, error);
  }
  task.gate &= ${~Gate.running};
  cells[${running}] = caller;
};
const accept = (task, tuple, share, origin) => {${deadlineCode(bolt, source, runtime)}
  if (task.detour === null) execute(task, tuple, share, origin, undefined);
  else task.detour.accept(tuple, share, origin);
};
return { Out, execute, accept };`);
}

/** A call that has waited past its deadline in the queue of its first bolt is failed there. */
function deadlineCode(bolt: BoltNode, source: Source, runtime: Runtime): string {
  const { clock, tracker } = runtime;
  const fromInputs = bolt.inputs.filter((edge) => edge.stream.component.port !== null).map((edge) => edge.id);
  if (fromInputs.length === 0) return '';
  const refuseLate = (share: Share, { deadlineMs }: Call, { edge }: Origin) => {
    const isLate =
      deadlineMs !== Infinity && fromInputs.includes(edge) && clock.wallMs() + runtime.board.leadMs >= deadlineMs;
    if (isLate) tracker.fail(share, { kind: 'timeout', component: bolt.id, message: PAST_DEADLINE, place: null });
    return isLate;
  };
  return `\n  if (share.call !== null && ${source.bind('refuseLate', refuseLate)}(share, share.call, origin)) return;`;
}

export function compileFeed(bolt: BoltNode, { accept }: BoltCode): FeedFrames {
  const source = new Source();
  source.bind('accept', accept);
  const reads = bolt.inputs.map((edge) => ({
    edge: edge.id,
    code: received(edge, new TupleCode(edge.stream.schema, source).read()),
  }));
  const feed = block(
    'function feed(task, inbound, limit)',
    'const { reader, stopBits } = inbound;',
    'let done = 0;',
    block(
      'while (!inbound.isEmpty)',
      'const { share, origin } = inbound;',
      block(
        'for (; inbound.left > 0; inbound.left--, done++)',
        'if (done === limit || (task.gate & stopBits) !== 0) return done;',
        `accept(task, ${readCode(reads)}, share, origin);`,
      ),
      'inbound.endRun();',
    ),
    'return done;',
  );
  return source.compile<FeedFrames>(lines(feed, 'return feed;'));
}

/** Picks the decoder of a tuple's edge by halving, since their ids rise. Neighbours with the same fields share one. */
function readCode(reads: readonly { edge: number; code: string }[]): string {
  if (reads.every(({ code }) => code === reads[0].code)) return reads[0].code;
  const [lower, upper] = [reads.slice(0, reads.length >> 1), reads.slice(reads.length >> 1)];
  return `origin.edge < ${upper[0].edge} ? ${readCode(lower)} : ${readCode(upper)}`;
}
