// The entry point of an executor's thread.

import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { systemClock } from '../base/clock.js';
import { packError } from '../base/portable-error.js';
import { Agent } from '../executor/agent.js';
import { Board, ExecutorCell } from '../metrics/board.js';
import { signIn } from '../metrics/system-threads.js';
import { graphOf } from '../topology/build-graph.js';
import { describeGraph } from '../topology/describe.js';
import { firstDifference } from '../topology/difference.js';
import { loadTopology } from '../topology/load.js';
import { invalid } from '../topology/refusal.js';
import { systemEnvironment } from './environment.js';
import { HostPort } from './host-port.js';
import { answer, invoke } from './questions.js';
import { watchForStrays } from './strays.js';
import type { Briefing, Order } from './thread-protocol.js';

const briefing: Briefing = workerData;
const port = parentPort as MessagePort;
const host = new HostPort(port, briefing, systemClock.soon);
const board = new Board(briefing.plan, briefing.board);
let started: Agent | null = null;
/** Each epoch has a board of its own. */
const running = {
  get task(): number {
    return (started?.board ?? board).ofExecutor(briefing.executor, 'running');
  },
  set task(taskId: number) {
    const present = started?.board ?? board;
    present.cells[present.executorAt(briefing.executor) + ExecutorCell.running] = taskId;
  },
};

running.task = 0;
signIn(board, briefing.executor);
watchForStrays(running, (what, task, error) => {
  host.post({ type: 'stray', what, task, error: packError(error) });
  process.exit(1);
});

const agent = createAgent().finally(() => host.post({ type: 'loaded' }));
// Every order's answer carries the error.
agent.catch(() => {});

port.on('message', (order: Order) => {
  if (order.type === 'exit') process.exit(0);
  const work = agent.then((commands) => invoke(commands, order.method, order.args));
  answer(order.id, work, (message) => host.post(message));
});

async function createAgent(): Promise<Agent> {
  const { module, description, plan, settings, logs, takesFailures, executor, ends } = briefing;
  const graph = graphOf(await loadTopology(module, settings.params, settings.hasParams));
  const difference = firstDifference(description, describeGraph(graph));
  if (difference !== null) {
    throw invalid(
      `The topology that was started and the one that a thread got from ${module} differ: ${difference}. ` +
        'Every thread imports that module, so it must build the same graph each time. ' +
        'Pass what varies through `params`, to a function that the module exports, and give `start` the same params',
    );
  }
  const run = { graph, plan, settings, board, logs, takesFailures };
  started = new Agent(
    run,
    executor,
    ends,
    systemEnvironment((report) => host.report(report)),
  );
  return started;
}
