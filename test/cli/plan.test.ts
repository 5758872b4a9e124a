import { expect, test } from 'vitest';
import { CLI, node, project } from './processes.js';

const MODULE = `
import { Topology } from 'waterspout';
export default (params) => {
  setInterval(() => {}, 1000);
  const topology = new Topology('planned', import.meta.url);
  const part = (more) => ({ output: { key: 'string' }, open() { throw new Error('opened'); }, ...more });
  const source = topology.spout(params.name ?? 'source', part());
  const near = topology.bolt('near', part({ inputs: [source.localOrShuffleGrouping()], parallelism: 'auto' }));
  const keyed = topology.bolt('keyed', part({ inputs: [near.fieldsGrouping('key')], parallelism: 2 }));
  const loop = topology.bolt('loop', part({ inputs: [keyed.globalGrouping()], isolated: true }));
  loop.addInput(loop.shuffleGrouping());
  topology.output('results', loop);
  return topology;
};`;

const plan = (...flags) => node([CLI, 'plan', project({ 'planned.mjs': MODULE })('planned.mjs'), ...flags]).ended;

test('it shows each task and edge, and opens nothing', async () => {
  const { code, stdout, stderr } = await plan('--threads', '2');
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatchInlineSnapshot(`
    "planned: 7 tasks on 3 threads in 1 worker

    TASK  COMPONENT  INDEX  KIND            RUNS ON
    1     source     0      spout           worker 0, thread 0
    2     near       0      bolt            worker 0, thread 0
    3     near       1      bolt            worker 0, thread 1
    4     keyed      0      bolt            worker 0, thread 1
    5     keyed      1      bolt            worker 0, thread 0
    6     loop       0      bolt, isolated  worker 0, thread 2
    7     results    0      output          host

    FROM    TO       GROUPING        BY
    source  near     localOrShuffle  call, ring if busy
    near    keyed    fields(key)     call, ring
    keyed   loop     global          ring
    loop    loop     shuffle         queue
    loop    results  global          ring

    workers=0 threads=2 messageTimeoutMs=30000 maxSpoutPending=auto
    "
  `);
});

test('between workers tuples go by TCP, unless they may stay', async () => {
  for (const flags of [
    ['--workers', '2'],
    ['--peers', '127.0.0.1:1,127.0.0.1:2'],
  ]) {
    const { stdout } = await plan('--threads', '1', ...flags);
    expect(stdout).toMatch(/^source +near +localOrShuffle +call\nnear +keyed +fields\(key\) +call, TCP$/m);
  }
});

test('in Mermaid a name stays text', async () => {
  const { stdout } = await plan('--threads', '1', '--mermaid', '--param', 'name=a"]\n<b>`#1;');
  expect(stdout).toMatchInlineSnapshot(`
    "flowchart LR
      c0(["a#34;#93;#10;#60;b#62;#96;#35;1#59;<br>0 on worker 0, thread 0"])
      c1["near<br>0 on worker 0, thread 0"]
      c2["keyed<br>0 on worker 0, thread 0<br>1 on worker 0, thread 0"]
      c3["loop<br>0 on worker 0, thread 1"]
      c4["results<br>0 on host"]
      c0 -->|"localOrShuffle<br>call"| c1
      c1 -->|"fields(key)<br>call"| c2
      c2 -->|"global<br>ring"| c3
      c3 -->|"shuffle<br>queue"| c3
      c3 -->|"global<br>ring"| c4
    "
  `);
});

test('what run would refuse, it refuses', async () => {
  expect(await plan('--parallelism', 'kyed=3')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('"keyed"'),
  });
});

test('a module that never finishes loading is an error', async () => {
  const path = project({ 'never.mjs': 'await new Promise(() => {});' })('never.mjs');
  expect(await node([CLI, 'plan', path]).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nothing is left to settle'),
  });
});
