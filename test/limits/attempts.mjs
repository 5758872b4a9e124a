// For each row of docs/limits.md that can be reached quickly: a job of a given size, through the public interfaces.
// The default export is for the one thread or worker that some of them start.

import { execFile } from 'node:child_process';
import { truncateSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { allocate, start, Topology, value } from 'waterspout';
import { each, numbers, range, unheard } from '../support/scenario.mjs';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const IDLE = { open: () => ({ nextTuple: (out) => out.end() }) };
const [IN, ASK] = [{ id: 'in' }, { name: 'ask' }];

/** `use` gets the app and the topology. Without it, the run goes to its end. */
async function run(declare, options = {}, use = (app) => app.done) {
  const topology = new Topology('attempt', import.meta.url);
  declare(topology);
  const app = await start(topology, { threads: 0, ...options });
  try {
    await use(app, topology);
  } finally {
    await app.stop().catch(() => {});
  }
}

/** An input with one field, and an rpc whose replies `reply` emits. */
function serve(type, use, reply = () => {}) {
  const declare = (topology) => {
    const input = topology.input('in', { output: { x: type } });
    topology.rpc('ask', input, topology.bolt('work', each(input.shuffleGrouping(), reply, { output: { x: 'bytes' } })));
  };
  return run(declare, {}, use);
}

/** Offers `count - 1` tuples to a paused input, and sends one more. */
const queue = (count, x) =>
  serve('bytes', async (app) => {
    await app.deactivate();
    for (let offered = 1; offered < count; offered++) app.offer(IN, { x: x(offered) });
    await Promise.all([app.send(IN, { x: x(count) }), app.activate()]);
  });

const spouts = (counts, definition, options) =>
  run((topology) => {
    for (const [index, parallelism] of counts.entries())
      topology.spout(`spout${index}`, { ...IDLE, ...definition, parallelism });
  }, options);

/** `total` in parts of at most `most`. */
const parts = (total, most) => range(Math.ceil(total / most)).map((index) => Math.min(most, total - index * most));
const keyed = (count, item) => Object.fromEntries(range(count).map((index) => [`key${index}`, item]));
const brackets = (levels) => '['.repeat(levels) + ']'.repeat(levels);

async function child(script) {
  const { shellSpout } = await import('waterspout/storm');
  const command = [process.execPath, '--eval', `${script}; process.stdin.resume()`];
  await run((topology) => topology.spout('child', shellSpout({ command, output: ['x'] })));
}

async function channel(options) {
  const { Channel } = await import('waterspout/channel');
  return new Channel({ n: 'int32' }, { ringBytes: 4096, ...options });
}

async function flux(text, length) {
  const whole = `spouts: [{ id: words, className: org.apache.storm.testing.TestWordSpout }]\n${text}\n#`;
  writeFileSync('main.yaml', length === undefined ? whole : whole.padEnd(length, '#'));
  await promisify(execFile)(process.execPath, [CLI, 'run', 'main.yaml', '--dry-run']);
}

async function drpc(request) {
  const { serveDrpc } = await import('waterspout/drpc');
  const declare = (topology) => {
    const input = topology.input('in', { output: { text: 'string' } });
    topology.rpc('ask', input, input);
  };
  await run(declare, {}, async (app, topology) => {
    const [{ port }] = (await serveDrpc(app, topology, { listen: [0] })).addresses;
    const response = await request(`http://127.0.0.1:${port}/drpc/ask`);
    if (!response.ok) throw Object.assign(new Error(await response.text()), { code: response.status });
  });
}

export const ATTEMPTS = {
  'Fields in a stream': (size) => spouts([1], { output: keyed(size, 'int32') }),
  'Tasks of a component': (size) => spouts([size]),
  'Tasks in a run': (size) => spouts(parts(size, 4096)),
  'Isolated tasks': (size) => spouts([size], { isolated: true }),
  'Threads in a worker': (threads) => spouts([1], {}, { threads }),
  'Workers, or peers': (workers) => spouts([1], {}, { workers }),
  'Threads with tasks, in all workers': (size) => spouts(parts(size, 4096), {}, { workers: 256, threads: 256 }),
  'The size of a tuple': (size) => serve('bytes', (app) => app.send(IN, { x: Buffer.alloc(size) })),
  'Nesting in a value': (size) => serve(value(), (app) => app.send(IN, { x: JSON.parse(brackets(size)) })),
  'What a task emits while it is full': (size) =>
    run((topology) => {
      const x = Buffer.alloc(2 ** 20);
      const emit = (out) => range(size / x.length).map(() => out.emit({ x }, null));
      const source = topology.spout('source', numbers(1, { output: { x: 'bytes' }, emit }));
      topology.bolt(
        'waiting',
        each(source.shuffleGrouping(), async () => {}),
      );
    }),
  'One allocate': allocate,
  'Tuples that wait for an input': (size) => queue(size, () => Buffer.alloc(0)),
  'The size of those together': (size) => {
    const [lengths, bytes] = [parts(size, 2 ** 20), Buffer.alloc(2 ** 20)];
    return queue(lengths.length, (nth) => bytes.subarray(0, lengths[nth - 1]));
  },
  "A call's request": (size) => serve('bytes', (app) => app.call(ASK, { x: Buffer.alloc(size) })),
  "A call's replies together": (size) =>
    serve(
      'number',
      (app) => app.call(ASK, { x: size }),
      // Each reply counts 32 bytes more than it has.
      ({ x }, out) => parts(x, 2 ** 20).map((length) => out.emit({ x: Buffer.alloc(Math.max(0, length - 32)) })),
    ),
  'Writers of a channel': (writers) => channel({ writers }),
  'Readers of a channel': (size) => channel({ readers: keyed(size, []) }),
  async 'A line'(size) {
    const { lines } = await import('waterspout/io');
    // A hole reads as zeros, and takes no room on the disk.
    writeFileSync('line.txt', '');
    truncateSync('line.txt', size);
    await run((topology) => topology.spout('lines', lines('line.txt')));
  },
  'A Flux file, or its properties': (size) => flux('', size),
  'Nesting in a Flux file': (size) => flux(`config: { own: ${brackets(size - 2)} }`),
  'Uses of one YAML anchor, itself included': (size) => flux(`config: { own: [&a 1${', *a'.repeat(size - 1)}] }`),
  "A child's message": (size) =>
    child(
      `stream.Readable.from(Array(${Math.ceil(size / 65_536)}).fill(Buffer.alloc(65536, 'x'))).pipe(process.stdout)`,
    ),
  "Nesting in a child's message": (size) =>
    child(
      `console.log('{"pid":1}\\nend\\n{"command":"emit","tuple":%s%s}\\nend', '['.repeat(${size}), ']'.repeat(${size}))`,
    ),
  'An HTTP body, or a Thrift frame': (size) => drpc((url) => fetch(url, { method: 'POST', body: 'x'.repeat(size) })),
  'The path and headers of an HTTP request': (size) => drpc((url) => fetch(`${url}/${'x'.repeat(size)}`)),
  'Counters and gauges of a task': (size) =>
    run((topology) => {
      const count = (_tuple, _out, context) => range(size).map((n) => context.counter(`counter${n}`));
      topology.bolt('count', each(topology.spout('source', numbers(1, unheard)).shuffleGrouping(), count));
    }),
};

export default () => {
  const topology = new Topology('attempt', import.meta.url);
  topology.spout('spout0', IDLE);
  return topology;
};
