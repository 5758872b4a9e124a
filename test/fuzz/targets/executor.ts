// The frames between two executors: runs of tuples one way, and acks, grants and faults the other.
// The threads of one process trust each other, so damage may throw anything. It must not hang or fill memory.

import * as fc from 'fast-check';
import { memoryOf } from '../../../src/codec/batch-layout.js';
import { prepareRun } from '../../../src/control/prepare.js';
import { Executor } from '../../../src/executor/executor.js';
import { seededRandom } from '../../../src/testing/seeded-random.js';
import { VirtualClock } from '../../../src/testing/virtual-clock.js';
import { Topology } from '../../../src/topology/topology.js';

const HEAD_BYTES = 8;
const ROUNDS = 6;

const step = fc.record({
  fate: fc.constantFrom('untracked', 'ack', 'fail', 'hold'),
  text: fc.string({ maxLength: 20 }),
});

/** What the run under way emits, and what its tasks have seen. */
let script = { steps: [], texts: [], outcomes: [] };

const topology = new Topology('fuzz', import.meta.url);
const source = topology.spout('source', {
  output: { fate: 'string', text: 'string' },
  open(_context, out) {
    for (const [id, each] of script.steps.entries()) out.emit(each, each.fate === 'untracked' ? null : id);
    return {
      ack: (id) => script.outcomes.push([id, 'ack']),
      fail: (id, why) => script.outcomes.push([id, why.message]),
    };
  },
});
topology.bolt('sink', {
  inputs: [source.shuffleGrouping()],
  open: () => ({
    execute({ fate, text }, out) {
      script.texts.push(text);
      if (fate === 'fail') throw new Error(`no ${text}`, { cause: new Error(text) });
      if (fate === 'hold') out.hold();
    },
  }),
});
const { run } = prepareRun(topology, { threads: 2, maxSpoutPending: 100 });

/** Runs both executors. Lanes 0 and 1 lead to the first, and 2 and 3 to the second. */
async function play(steps, lanes, onSend) {
  script = { steps, texts: [], outcomes: [] };
  const duplex = (from, to) => ({
    sender: { send: (...frame) => onSend(to, ...frame), flush: () => false, isEmpty: true },
    receiver: {
      lent: null,
      poll: (handler) =>
        lanes[from].splice(0).map(([tag, bytes]) => handler(tag, memoryOf(bytes), 0, bytes.length)).length > 0,
      release() {},
    },
  });
  const executors = [0, 1].map((own) => {
    const [from, to] = [2 * own, 2 - 2 * own];
    const link = {
      control: duplex(from, to),
      data: duplex(from + 1, to + 1),
      batchBytes: 256,
      transmit() {},
      fetch() {},
    };
    const surroundings = { clock: new VirtualClock(1000), random: seededRandom(own), report() {}, wake() {} };
    const executor = new Executor(run, own, surroundings);
    executor.post.connect(1 - own, link);
    const task = executor.newTask(own + 1, run);
    executor.adopt(run, executor.newRouter(run, [task]), [task]);
    executor.book.equip(task);
    return executor;
  });
  await Promise.all(executors.flatMap(({ tasks }) => tasks.map((task) => task.open(undefined))));
  for (let round = 0; round < ROUNDS; round++) for (const executor of executors) executor.cycle(executor.now);
  return { texts: script.texts, outcomes: script.outcomes.sort(([one], [other]) => one - other) };
}

export default {
  samples: fc.array(step, { minLength: 1, maxLength: 5 }),
  /** Each frame is its lane in a byte, its tag in three, its length in four, and its body. */
  async write(steps) {
    const [lanes, tape] = [[[], [], [], []], []];
    await play(steps, lanes, (lane, tag, byteLength, body) => {
      const frame = memoryOf(Buffer.alloc(HEAD_BYTES + byteLength));
      frame.bytes.writeUInt32LE(lane + tag * 256, 0);
      frame.bytes.writeUInt32LE(byteLength, 4);
      body.copyTo(frame, HEAD_BYTES);
      tape.push(frame.bytes);
      lanes[lane].push([tag, frame.bytes.subarray(HEAD_BYTES)]);
    });
    return Buffer.concat(tape);
  },
  read(tape, steps) {
    const lanes = [[], [], [], []];
    for (let at = 0; at + HEAD_BYTES <= tape.length; at += HEAD_BYTES + tape.readUInt32LE(at + 4)) {
      const body = tape.subarray(at + HEAD_BYTES).subarray(0, tape.readUInt32LE(at + 4));
      lanes[tape[at] & 3].push([tape.readUIntLE(at + 1, 3), body]);
    }
    return play(steps, lanes, () => {});
  },
  expected: (steps) => ({
    texts: steps.map(({ text }) => text),
    outcomes: steps.flatMap(({ fate, text }, id) => ({ ack: [[id, 'ack']], fail: [[id, `no ${text}`]] })[fate] ?? []),
  }),
  isRefusal: () => true,
};
