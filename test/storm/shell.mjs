import { join } from 'node:path';
import { value } from 'waterspout';
import { shellBolt, shellSpout } from 'waterspout/storm';
import {
  bolt,
  each,
  isFirstTime,
  note,
  numbers,
  opened,
  raise,
  scenarios,
  sink,
  sleep,
  unheard,
  untracked,
} from '../support/scenario.mjs';

const place = { cwd: new URL('children', import.meta.url), env: { PYTHONDONTWRITEBYTECODE: '1' } };

const python = (name, input, options) => ({
  inputs: [input].flat(),
  ...shellBolt({ command: ['python3', 'bolts.py', name], ...place, output: ['n'], ...options }),
});
const pythonSpout = (options) => shellSpout({ command: ['python3', 'spout.py'], ...place, output: ['n'], ...options });

export default scenarios(import.meta.url, {
  /** Numbers, through the bolt that `params` describes, to a sink. */
  through(topology, { name, count, options, spout, isUntracked, folder }) {
    const source = topology.spout('source', numbers(count, { ...(isUntracked && untracked), ...spout }));
    const conf = { folder, ...options?.conf };
    const child = topology.bolt('child', python(name, source.shuffleGrouping(), { ...options, conf }));
    topology.bolt('sink', sink(child.fieldsGrouping('n')));
  },
  fanned(topology, { width, parallelism, options }) {
    const source = topology.spout('source', numbers(3));
    const child = topology.bolt('child', python('fan_out', source.shuffleGrouping(), { conf: { width }, ...options }));
    topology.bolt('sink', sink(child.shuffleGrouping(), { parallelism }));
    topology.bolt('copies', sink(child.allGrouping(), { parallelism: 2 }));
  },
  routed(topology) {
    const source = topology.spout('source', numbers(6));
    const streams = { chosen: ['n'], squares: { n: 'int32' } };
    const child = topology.bolt('child', python('route', source.shuffleGrouping().as('numbers'), { streams }));
    topology.bolt('picked', sink(child.stream('chosen').directGrouping(), { parallelism: 2 }));
    topology.bolt('squares', sink(child.stream('squares').globalGrouping()));
  },
  rejectedSum(topology) {
    const source = topology.spout('source', numbers(4));
    const child = topology.bolt('child', python('sum_at_tick', source.shuffleGrouping(), { tickMs: 3_600_000 }));
    topology.bolt(
      'picky',
      each(child.shuffleGrouping(), ({ n }) => raise(`no ${n}`)),
    );
  },
  totalled(topology) {
    const source = topology.spout('source', numbers(5));
    const child = topology.bolt('child', python('ack_first', source.shuffleGrouping()));
    const open = (context) => {
      let total = 0;
      return { execute: ({ n }) => (total += n), finish: () => note(context, 'total', total) };
    };
    topology.bolt('total', bolt(child.shuffleGrouping(), open));
  },
  replayed(topology, { tracked }) {
    const source = topology.spout('source', pythonSpout({ conf: { count: 5 }, tracked }));
    const failOnce = ({ n }, _out, context) => tracked && n === 2 && isFirstTime(context, 'two') && raise('not yet');
    topology.bolt('picky', each(source.shuffleGrouping(), failOnce));
  },
  slowSpout(topology) {
    const source = topology.spout('source', pythonSpout({ conf: { count: 1, delay: 0.5 }, tracked: false }));
    topology.bolt('sink', sink(source.shuffleGrouping()));
  },
  /** The tree fails in a sibling while the child has its tuple. What the child then emits from it fails too. */
  outlived(topology) {
    const source = topology.spout('source', numbers(1, { retry: { attempts: 2, backoffMs: 1 } }));
    const child = topology.bolt('child', python('relay_late', source.shuffleGrouping()));
    const failOnce = (_tuple, _out, context) => isFirstTime(context, 'once') && sleep(100).then(() => raise('once'));
    topology.bolt('sibling', each(source.shuffleGrouping(), failOnce));
    topology.bolt(
      'picky',
      each(child.shuffleGrouping(), ({ n }) => n === 0 && raise('too late')),
    );
  },
  dyingSpout(topology, { folder }) {
    const conf = { count: 2, diesOnce: join(folder, 'died') };
    const source = topology.spout('source', pythonSpout({ conf, restartable: true, maxSpoutPending: 10 }));
    const wait = (_tuple, _out, context) => opened(context, 'go');
    topology.bolt('slow', each(source.shuffleGrouping(), wait, { concurrency: 10 }));
  },
  exact(topology, { rows, output }) {
    const source = topology.spout('source', pythonSpout({ conf: { rows }, output }));
    const child = topology.bolt('child', python('relay', source.fieldsGrouping('key'), { output }));
    topology.bolt('show', python('show', child.shuffleGrouping()));
    topology.bolt(
      'typed',
      each(child.shuffleGrouping(), (tuple, _out, context) => note(context, 'seen', Object.values(tuple))),
    );
  },
  fromTypeScript(topology) {
    const output = { id: 'bigint', data: 'bytes', rest: value() };
    const tuple = {
      id: 2n ** 64n + 1n,
      data: Buffer.from('hi'),
      rest: [new Map([['a', new Set([0.5])]]), new Date(0)],
    };
    const source = topology.spout('source', numbers(1, { output, emit: (out) => out.emit(tuple, 0) }));
    topology.bolt('show', python('show', source.shuffleGrouping()));
  },
  later(topology, { serializer }) {
    const source = topology.spout('source', numbers(200));
    const command = [process.execPath, 'later.mjs', serializer];
    const child = topology.bolt('child', python('', source.shuffleGrouping(), { command, serializer }));
    topology.bolt('sink', sink(child.shuffleGrouping()));
  },
  threeChildren(topology, { folder }) {
    const watched = { timeoutMs: 2500, restartable: true };
    const feed = (id, count) => topology.spout(`to-${id}`, numbers(count, { maxSpoutPending: 1000 })).shuffleGrouping();
    topology.bolt('busy', python('slow', feed('busy', 80), watched));
    topology.bolt('late', python('slow_to_start', feed('late', 2), watched));
    topology.bolt(
      'hung',
      python('misbehave', feed('hung', 4), { ...watched, conf: { folder, code: 'time.sleep(600)' } }),
    );
  },
  spinning(topology, { folder }) {
    const source = topology.spout('source', numbers(1, unheard));
    const conf = { folder, always: true, code: 'emit([os.getpid()], need_task_ids=False); time.sleep(60)' };
    const child = topology.bolt('child', python('misbehave', source.shuffleGrouping(), { conf }));
    const spin = ({ n }, _out, context) => {
      note(context, 'spins', n);
      for (;;);
    };
    topology.bolt('stuck', each(child.shuffleGrouping(), spin));
  },
  blocked(topology) {
    const source = topology.spout('source', numbers(1, unheard));
    const child = topology.bolt('child', python('burst', source.shuffleGrouping(), { timeoutMs: 2000 }));
    topology.bolt(
      'stuck',
      each(child.shuffleGrouping(), (_tuple, _out, context) => opened(context, 'go')),
    );
  },
});
