import { join } from 'node:path';
import { expect, test } from 'vitest';
import { linesOf, ROOT, waterspoutRun } from '../cli/processes.js';
import { boltOf, calling, fluxProject, spoutOf, streamOf } from './flux-files.js';

const CHILDREN = join(ROOT, 'test/storm/children');
const python = (...args) => ['python3', '-B', ...args];
const NUMBERS = spoutOf('source', python('spout.py'), ['n']);
const PRINT = `export const print = (label: string) => ({
  open: ({ taskIndex }) => ({ execute: ({ n }) => console.log(label, taskIndex, n) }),
});`;
const printer = (id) => ({ id, module: './print.ts', export: 'print', constructorArgs: [id], parallelism: 2 });

/** Runs main.yaml until the spout has had `acks` acks. */
async function runUntilAcked(path, acks, ...flags) {
  const run = waterspoutRun(path('main.yaml'), '--resources', CHILDREN, ...flags);
  for (let n = 0; n < acks; n++) await run.untilPrinted('stderr', `info: ack ${n} `);
  run.child.kill('SIGINT');
  const ended = await run.ended;
  expect(ended.code, ended.stderr).toBe(130);
  return ended;
}

test.each([1, 2])('every grouping, with topology.workers: %i', async (workers) => {
  const types = ['SHUFFLE', 'LOCAL_OR_SHUFFLE', 'NONE', 'ALL', 'GLOBAL', 'FIELDS', 'CUSTOM'];
  const customClass = { className: 'org.apache.storm.grouping.PartialKeyGrouping', constructorArgs: [{ ref: 'key' }] };
  const named = calling(['setNamedStream', 'chosen', ['n']], ['setNamedStream', 'squares', ['n']]);
  const path = fluxProject({
    'print.ts': PRINT,
    'main.yaml': {
      config: { count: 6, 'topology.workers': workers },
      components: [{ id: 'key', className: 'org.apache.storm.tuple.Fields', constructorArgs: [['n']] }],
      spouts: [NUMBERS],
      bolts: [...types.map(printer), boltOf('route', python('bolts.py', 'route'), [], named), printer('picked')],
      streams: [
        ...types.map((type) => streamOf('source', type, type, { args: ['n'], customClass })),
        streamOf('source', 'route'),
        streamOf('route', 'picked', 'DIRECT', { streamId: 'chosen' }),
      ],
    },
  });
  const lines = linesOf((await runUntilAcked(path, 6, '--threads', 1)).stdout).map((line) => line.split(' '));
  const got = (id, task?) =>
    lines
      .filter(([label, index]) => label === id && (task ?? index) === index)
      .map(([, , n]) => n)
      .sort()
      .join('');
  for (const type of types) expect(got(type), type).toBe(type === 'ALL' ? '001122334455' : '012345');
  expect([got('SHUFFLE', '0').length, got('GLOBAL', '0'), got('picked', '1')]).toEqual([3, '012345', '135']);
});

test('a dead child is restarted, and its spout replays', async () => {
  const path = fluxProject({});
  const config = { count: 5, folder: path(), code: 'os._exit(1)' };
  const bolts = [boltOf('work', python('bolts.py', 'misbehave'), [])];
  const main = fluxProject({
    'main.yaml': { config, spouts: [NUMBERS], bolts, streams: [streamOf('source', 'work')] },
  });
  const { stderr } = await runUntilAcked(main, 5);
  expect(stderr).toMatch(/warn: Restarting, because its child .* exited with code 1/);
  expect(stderr).toContain('info: fail 3 ');
});

const FAILING = "export default { open: () => ({ execute() { throw new Error('no good'); } }) };";
const failingAfter = (spout) => ({
  spouts: [{ id: 'source', ...spout }],
  bolts: [{ id: 'work', module: './failing.mjs' }],
  streams: [streamOf('source', 'work')],
});

test("a failure that Storm's spouts do not hear of is logged, and the run goes on", async () => {
  const main = failingAfter({ className: 'org.apache.storm.testing.TestWordSpout' });
  const run = waterspoutRun(fluxProject({ 'failing.mjs': FAILING, 'main.yaml': main })('main.yaml'), '--threads', 0);
  await run.untilPrinted('stderr', 'warn: A tuple failed: no good');
  run.child.kill('SIGINT');
  expect((await run.ended).code).toBe(130);
});

test("a failure that a module's spout does not handle ends the run", async () => {
  const path = fluxProject({
    'source.mjs': "import { fromIterable } from 'waterspout/io'; export default fromIterable({}, () => [{}]);",
    'failing.mjs': FAILING,
    'main.yaml': failingAfter({ module: './source.mjs' }),
  });
  expect(await waterspoutRun(path('main.yaml'), '--threads', 0).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no good'),
  });
});

test("the stand-ins for Storm's test components", async () => {
  const path = fluxProject({
    'main.yml': {
      spouts: [{ id: 'words', className: 'org.apache.storm.testing.TestWordSpout', constructorArgs: [false] }],
      bolts: [
        { id: 'count', className: 'org.apache.storm.testing.TestWordCounter' },
        { id: 'log', className: 'org.apache.storm.flux.wrappers.bolts.LogInfoBolt' },
      ],
      streams: [streamOf('words', 'count', 'FIELDS', { args: ['word'] }), streamOf('count', 'log')],
    },
  });
  const run = waterspoutRun(path('main.yml'));
  await run.untilPrinted('stderr', '",2]');
  expect(run.printed.stderr).toMatch(/^info: \["(\w+)",1\] component='log'.*^info: \["\1",2\]/ms);
});

test('--dry-run says what would run, and starts no child', async () => {
  const path = fluxProject({
    'main.yaml': {
      name: 'dry',
      config: { 'topology.message.timeout.secs': 5, 'topology.debug': true },
      spouts: [spoutOf('source', ['no-such-program'], ['n'])],
      bolts: [boltOf('work', ['no-such-program'], [], { parallelism: 3 })],
      streams: [streamOf('source', 'work', 'FIELDS', { args: ['n'] })],
    },
  });
  expect(await waterspoutRun(path('main.yaml'), '--dry-run', '--threads', 1).ended).toMatchObject({
    code: 0,
    stderr: 'warn: These settings have no effect here: topology.debug\n',
    stdout: `dry: 4 tasks on 1 thread in 1 worker

TASK  COMPONENT  INDEX  KIND   RUNS ON
1     source     0      spout  worker 0, thread 0
2     work       0      bolt   worker 0, thread 0
3     work       1      bolt   worker 0, thread 0
4     work       2      bolt   worker 0, thread 0

FROM    TO    GROUPING   BY
source  work  fields(n)  call

workers=0 threads=1 messageTimeoutMs=5000 maxSpoutPending=auto
`,
  });
});

test.each([
  [{ ...printer('work'), export: 'absent' }, /bolt "work": the export "absent" of .*print.ts must be a definition/],
  [{ id: 'work', module: './absent.ts' }, /absent.ts could not be loaded/],
])('the bolt %j is refused', async (bolt, message) => {
  const path = fluxProject({
    'print.ts': PRINT,
    'main.yaml': { spouts: [NUMBERS], bolts: [bolt], streams: [streamOf('source', 'work')] },
  });
  expect(await waterspoutRun(path('main.yaml')).ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
});

test('the example', async () => {
  const { code, stdout } = await waterspoutRun(join(ROOT, 'examples/flux/letters.yaml'), '--dry-run').ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^letters +\S+ +fields\(letter\)/m)]);
});
