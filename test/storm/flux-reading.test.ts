// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Flux's placeholders look like JavaScript's.

import { expect, test, vi } from 'vitest';
import { boltOf, calling, read, SHELL_SPOUT, spoutOf, streamOf } from './flux-files.js';

const SPOUT = spoutOf('source', ['python3', 'spout.py'], ['n']);
const BOLT = boltOf('work', ['python3', 'bolt.py'], ['n']);
const SIMPLE = { spouts: [SPOUT], bolts: [BOLT], streams: [streamOf('source', 'work')] };
const confOf = ({ made }) => JSON.parse(made.conf);

const YAML = `---
name: "\${name}"
config:
  greeting: "\${greeting} \${hosts[1]}" # two on a line
  hosts: \${hosts}
  ratio: 1.0
  id: 9223372036854775807
  enabled: yes
spouts:
  # \${not.a.placeholder}
  - id: source
    className: ${SHELL_SPOUT}
    constructorArgs:
      - [python3, .]
      - [x, y, n, e5]
`;
const PROPERTIES = '# Comment\nname = caf\\u00e9\ngreeting: grüß \\\n   dich\nhosts=["a,b", "c"]\n';

test('placeholders are filled in, and scalars read as SnakeYAML reads them', () => {
  const { name, spouts, warnings } = read({ 'main.yaml': YAML, 'main.properties': PROPERTIES });
  expect(name).toBe('café');
  expect(spouts[0].made.conf).toContain(
    '"greeting":"grüß dich c","hosts":["a,b","c"],"ratio":1.0,"id":9223372036854775807,"enabled":true',
  );
  expect(spouts[0].made).toMatchObject({
    child: { command: ['python3', '.'] },
    streams: [['default', ['x', 'y', 'n', 'e5']]],
  });
  expect(warnings).toEqual([]);
});

test('what must be text stays as it was typed, and a flag may be quoted', () => {
  const words = ['python3', '007', '1.10', '1.0', '12:30', '0x1F', '1_000', 'no'];
  const { spouts, options } = read({
    'main.yaml': `
config: { topology.environment: { PIN: 0123, DEBUG: true }, topology.enable.message.timeouts: "false" }
spouts:
  - &first { id: 01, className: ${SHELL_SPOUT}, constructorArgs: [[${words.join(', ')}], [on]] }
  - { <<: *first, id: 1 }`,
  });
  const made = { child: { command: words, env: { PIN: '0123', DEBUG: 'true' } }, streams: [['default', ['on']]] };
  expect(spouts).toMatchObject(['01', '1'].map((id) => ({ id, made })));
  expect(options.messageTimeoutMs).toBe(Infinity);
});

test.each([
  ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['with CR', (text) => text.replaceAll('\n', '\r')],
  ['with a byte-order mark', (text) => `\ufeff${text}`],
  ['with no last newline', (text) => text.trimEnd()],
  ['as UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['as big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['as Latin-1', (text) => Buffer.from(text, 'latin1')],
])('files saved %s read the same', (_how, save) => {
  const clean = read({ 'main.yaml': YAML, 'main.properties': PROPERTIES });
  expect(read({ 'main.yaml': save(YAML), 'main.properties': save(PROPERTIES) })).toEqual(clean);
});

test('the environment is read only with envFilter, and what has no value is named', () => {
  vi.stubEnv('FLUX_NAME', 'from-env');
  const files = { 'main.yaml': { ...SIMPLE, name: '${ENV-FLUX_NAME}' } };
  expect(read(files, { envFilter: true }).name).toBe('from-env');
  expect(read(files)).toMatchObject({
    name: '${ENV-FLUX_NAME}',
    warnings: [expect.stringMatching(/yaml:1: .*--env-filter/)],
  });
});

test.each([
  [false, 'main', 1, 1],
  [true, 'included', 2, 5],
])('includes with override: %s', (override, name, shared, parallelism) => {
  const plan = read({
    'main.yaml': {
      name: 'main',
      config: { shared: 1 },
      includes: [
        { file: 'parts/one.yaml', override },
        { file: '/parts/two.yaml', resource: true },
      ],
      spouts: [{ ...SPOUT, parallelism: 1 }],
    },
    'parts/one.yaml': {
      name: 'included',
      config: { shared: 2, own: 3 },
      ...SIMPLE,
      spouts: [{ ...SPOUT, parallelism: 5 }],
    },
    'parts/two.yaml': {
      bolts: [{ ...BOLT, id: 'more' }],
      streams: [streamOf('work', 'more')],
      includes: [{ file: 'x' }],
    },
  });
  expect(plan).toMatchObject({ name, spouts: [{ parallelism }], streams: [{ to: 'work' }, { to: 'more' }] });
  expect(confOf(plan.spouts[0])).toMatchObject({ shared, own: 3 });
  expect(plan.warnings).toEqual([expect.stringContaining('one level deep')]);
});

test("Storm's settings become ours, and the rest are named", () => {
  const own = calling(
    ['addComponentConfig', 'topology.tick.tuple.freq.secs', 5],
    ['addComponentConfig', 'topology.debug', true],
    ['setEnv', { B: 2 }],
  );
  const { options, spouts, bolts, warnings } = read({
    'main.yaml': {
      ...SIMPLE,
      config: {
        'topology.workers': 2,
        'topology.message.timeout.secs': '7',
        'topology.max.spout.pending': 50,
        'topology.max.task.parallelism': 3,
        'topology.acker.executors': 0,
        'topology.subprocess.timeout.secs': 9,
        'topology.environment': { A: 'a' },
        'topology.multilang.serializer': 'com.yelp.pyleus.serializer.MessagePackSerializer',
        'topology.batch.flush.interval.millis': 2,
        'storm.messaging.netty.transfer.batch.size': 1000,
        'storm.messaging.netty.buffer_size': 8192,
        'storm.messaging.netty.server_worker_threads': 1,
        'storm.messaging.netty.client_worker_threads': 2,
        'topology.worker.childopts': '-Xmx1g',
        'my.own': true,
      },
      bolts: [
        { ...BOLT, ...own, parallelism: 2, numTasks: 8, cpuLoad: 50 },
        { ...BOLT, id: 'idle' },
      ],
    },
  });
  const transport = { batchBytes: 1000, bufferBytes: 8192, receiveThreads: 1, sendThreads: 2, flushIntervalMs: 2 };
  expect(options).toEqual({ workers: 2, messageTimeoutMs: 7000, maxSpoutPending: 50, transport });
  expect(spouts[0].made.tracked).toBe(false);
  expect(bolts).toMatchObject([
    {
      parallelism: 3,
      made: { tickMs: 5000, child: { timeoutMs: 9000, serializer: 'msgpack', env: { A: 'a', B: '2' } } },
    },
  ]);
  expect(warnings).toEqual([
    '/main.yaml: bolt "work" has cpuLoad, with no effect here',
    '/main.yaml: bolt "idle" is left out, since no stream leads to it',
    'These settings have no effect here: topology.worker.childopts, topology.debug',
  ]);
});

const custom = (className, constructorArgs = []) => [
  streamOf('source', 'work', 'CUSTOM', { customClass: { className, constructorArgs } }),
];

test.each([
  [
    { bolts: [{ id: 'work', className: 'com.acme.Work' }] },
    /bolt "work" is the Java class com.acme.Work.*module: .*FluxShellBolt/,
  ],
  [{ bolts: [{ ...SPOUT, id: 'work' }] }, /FluxShellSpout, which is no bolt/],
  [{ components: [{ id: 'db', className: 'com.acme.Db' }] }, /component "db" is the Java class com.acme.Db/],
  [{ topologySource: { className: 'com.acme.Source' } }, /topologySource needs the Java class com.acme.Source/],
  [{ workerHooks: [{ id: 'hook', className: 'com.acme.Hook' }] }, /com.acme.Hook/],
  [{ streams: custom('com.acme.Grouping') }, /com.acme.Grouping. Only .*PartialKeyGrouping/],
  [{ streams: custom('org.apache.storm.grouping.PartialKeyGrouping', [['n']]) }, /must be one ref/],
  [{ config: { 'topology.multilang.serializer': 'com.acme.Xml' } }, /com.acme.Xml/],
  [{ config: { 'topology.workers': 'two' } }, /config: topology.workers must be a whole number from 1, but is 'two'/],
  [{ spout: [] }, /unknown key "spout". Did you mean "spouts"/],
  [{ streams: [streamOf('sorce', 'work')] }, /streams, item 1: from is "sorce".*Did you mean "source"/],
  [{ streams: [streamOf('source', 'work', 'shuffle')] }, /Did you mean "SHUFFLE"/],
  [{ streams: [streamOf('source', 'work', 'FIELDS')] }, /grouping: args must be a list, but is missing/],
  [{ spouts: [spoutOf('source', 'python3 spout.py', [])] }, /constructorArgs, item 1 must be a list/],
  [{ spouts: [{ ...SPOUT, id: '__mine' }] }, /starts with __/],
  [{ bolts: [{ ...BOLT, ...calling(['addComponentConfig', 'a', 'b', 'c']) }] }, /3 arguments, and it takes 2/],
  [{ bolts: [{ ...BOLT, ...calling(['setNamedStrem', 'a', []]) }] }, /Did you mean "setNamedStream"/],
  [{ includes: [{ file: 'absent.yaml' }] }, /names absent.yaml, which is not in/],
])('%j is refused', (change, message) => {
  expect(() => read({ 'main.yaml': { ...SIMPLE, ...change } })).toThrow(message);
});

test.each([
  ['spouts:\n\t- id: a', /main.yaml is not valid YAML: Tabs .* line 2/],
  ['name: !!com.acme.Name a', /com.acme.Name/],
  [Buffer.from('name: café', 'latin1'), /is not Unicode text. Save it as UTF-8/],
  ['- a', /must be a map/],
])('the text %j is refused', (text, message) => {
  expect(() => read({ 'main.yaml': text })).toThrow(message);
});

test.each([
  ['an alias within its anchor', { 'main.yaml': 'config: &a { own: *a }' }, /main\.yaml .*alias within its anchor/],
  ['deep nesting', { 'main.yaml': `config: ${'['.repeat(200)}${']'.repeat(200)}` }, /more than 100 levels/],
  ['nesting that the library cannot take', { 'main.yaml': `a:\n${'- '.repeat(20_000)}\nb:` }, /more than 100 levels/],
  ['keys within keys', { 'main.yaml': `a: 1\n${'? '.repeat(500)}b` }, /a key must be text.* at line 2, column 3$/],
  ['a long line of mistakes', { 'main.yaml': `a: ${'!!set '.repeat(20_000)}` }, /at line 1, column 10$/],
  ['a huge file', { 'main.yaml': '#'.repeat(2 ** 22 + 1) }, /main\.yaml .*longer than 4194304 bytes/],
  [
    'placeholders that make one',
    { 'main.yaml': `\${a}\n`.repeat(1000), 'main.properties': `a=${'x'.repeat(2 ** 20)}` },
    /main\.yaml:5: the placeholders .*4194304/,
  ],
])('%s is refused', (_, files, message) => {
  expect(() => read(files)).toThrow(message);
});
