import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { unzipSync, zipSync } from 'fflate';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { compileJar, LIGHT_JVM } from '../../../interop/maven.js';
import { fluxJar, pythonPath } from '../../../interop/multilang.js';
import { clientJars, StormCluster } from '../../../interop/storm/cluster.js';
import { CLI, node, project, ROOT, waterspoutRun } from '../../cli/processes.js';
import { resultsIn, stormPackage, TOUR, untilResults } from '../../storm/packages.js';
import { RESULTS } from '../../storm/tour.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const UTF_8 = '-Dfile.encoding=UTF-8';
const PATIENCE_MS = 120_000;

let cluster: StormCluster;
beforeAll(async () => {
  await pythonPath();
  cluster = await StormCluster.start({ 'worker.gc.childopts': [...LIGHT_JVM, UTF_8].join(' ') });
});
afterAll(() => cluster?.stop());

/** As `storm jar JAR org.apache.storm.flux.Flux ARGS…`. Gives the way to read the workers' logs. */
async function submit(name, jar, args, options = {}) {
  await cluster.submit(jar, 'org.apache.storm.flux.Flux', args, options);
  onTestFinished(() => cluster.kill(name));
  return () => cluster.workerLogs(name);
}

function expectedOfWords() {
  // The second sentence fails before it is split, and the third after.
  const words = 'the cow the flaky moon a brittle cow a brittle cow'.split(' ');
  const soFar = (index) => words.slice(0, index + 1).filter((word) => word === words[index]).length;
  const measured = ({ length }, word) =>
    `{'word': '${word}', 'float': ${length}.0, 'integer': ${length}, 'large': ${2n ** 63n - 1n}}`;
  return [
    ...['ack 0', 'ack 1', 'ack 2', 'fail 1', 'fail 2'].map(
      (outcome) => `'sentences' ${outcome.replace(/\d/, (n) => `${2n ** 62n + 1n + BigInt(n)}`)}`,
    ),
    ...words.map((word) => `'split' ${word} 2`),
    ...words.map((word, index) => `'count' default {'word': '${word}', 'count': ${soFar(index)}}`),
    ...words.toSpliced(6, 1).map((word) => `'measure' lengths ${measured(word, word.toUpperCase())}`),
    ...['ack n1', 'ack n2', 'ack n3', 'fail n2', 'fail n2'].map((outcome) => `'numbers' ${outcome}`),
    ...['0.5', '1.0', '1.5'].map((half) => `'halve' default {'half': ${half}}`),
    "'tick' -1 (1,) hello there",
  ].sort();
}

test.each([
  ['Storm', 'json'],
  ['Waterspout', 'json'],
  ['Waterspout', 'msgpack'],
])('Flux with storm.py, storm.js, storm.rb, pystorm and streamparse, on %s with %s', async (engine, serializer) => {
  const own = readdirSync(join(HERE, 'resources')).map((name) => `resources/${name}`);
  const files = {
    ...unzipSync(readFileSync(await fluxJar()), { filter: ({ name }) => !name.endsWith('/') }),
    ...Object.fromEntries(own.map((name) => [name, readFileSync(join(HERE, name))])),
  };
  const resources = Object.fromEntries(Object.entries(files).filter(([name]) => name.startsWith('resources/')));
  const path = project(engine === 'Storm' ? { 'words.jar': zipSync(files, { level: 0 }) } : resources);
  const args = ['words.yaml', '--filter', `${serializer}.properties`, '--env-filter'];
  const options = { cwd: HERE, env: { ...process.env, PYTHON_LIBRARIES: await pythonPath() } };
  const run = engine === 'Storm' ? null : node([CLI, 'run', ...args, '--resources', path('resources')], options);
  const readLog = run ? () => run.printed.stderr : await submit('words', path('words.jar'), args, options);

  const expected = expectedOfWords();
  await untilResults(readLog, expected.length, PATIENCE_MS);
  run?.child.kill('SIGINT');
  await run?.ended;
  expect(resultsIn(readLog())).toEqual(expected);
});

function totalsIn(text) {
  const totals = {};
  for (const [, count, word] of text.matchAll(/(\d+)\t(w\d+)$/gm)) totals[word] = Math.max(totals[word] ?? 0, +count);
  return totals;
}

test('a word count ends on the same totals here and, packaged, on two workers', async () => {
  const lines = Array.from({ length: 3000 }, (_, n) => `w${n % 7} w${n % 11} w${(n * n) % 101}\n`);
  const path = project({ 'book.txt': lines.join('') });
  const example = join(ROOT, 'examples/running-totals.ts');
  const expected = totalsIn((await waterspoutRun(example, path('book.txt')).ended).stdout);
  expect(Object.values(expected).reduce((sum, count) => sum + count)).toBe(9000);

  const flags = ['--resource', 'book.txt', '--workers', '2', '--flux-jar', await fluxJar()];
  expect(await stormPackage([example, 'book.txt', ...flags], path())).toMatchObject({ code: 0 });
  const made = (type) => path(`storm-package/running-totals.${type}`);
  const readLog = await submit('running-totals', made('jar'), [made('yaml')]);
  await vi.waitFor(() => expect(totalsIn(readLog())).toEqual(expected), { timeout: PATIENCE_MS, interval: 500 });

  const artifacts = join(cluster.home, 'logs/workers-artifacts');
  const logs = readdirSync(artifacts, { recursive: true }).filter((file) => /^running-totals.*worker\.log$/.test(file));
  expect(logs.filter((file) => /\d\tw\d/.test(readFileSync(join(artifacts, file), 'utf8')))).toHaveLength(2);
});

test('retries, dead letters, ticks, direct emits and odd values are the same on two workers', async () => {
  const expected = resultsIn((await waterspoutRun(...TOUR).ended).stdout);
  expect(expected).toHaveLength(RESULTS);
  const path = project({});
  const flags = ['--workers', '2', '--message-timeout-ms', `${PATIENCE_MS}`, '--out', path()];
  expect(await stormPackage([...TOUR, ...flags])).toMatchObject({ code: 0 });
  // As `storm jar --jars` does it.
  const readLog = await submit('tour', path('tour.jar'), [path('tour.yaml')], {
    classpath: [...(await clientJars()), await fluxJar()],
    jvmFlags: [`-Dstorm.dependency.jars=${await fluxJar()}`],
  });
  await untilResults(readLog, RESULTS, PATIENCE_MS);
  expect(resultsIn(readLog())).toEqual(expected);
});

test("Storm's DRPCClient gets answers and errors from our server", async () => {
  const { namespace } = cluster;
  const server = namespace.spawn([
    process.execPath,
    CLI,
    'run',
    join(ROOT, 'test/drpc/functions.mjs'),
    '--drpc',
    '3772',
  ]);
  let log = '';
  server.stderr.on('data', (text) => (log += text));
  const classpath = [await compileJar(join(HERE, 'drpc-client'), await clientJars()), ...(await clientJars())];
  await vi.waitFor(() => expect(log).toContain('DRPC is listening'), PATIENCE_MS);
  const { stdout } = await namespace.run(cluster.java('Ask', ['3772'], { classpath, jvmFlags: [UTF_8] }));
  expect(stdout.match(/^(?:answer|error) .*/gm)).toEqual([
    `error FAILED_REQUEST The tuple failed in "fail". The server's log says why`,
    expect.stringMatching(/^error FAILED_REQUEST .*absent/),
    'answer hé 🌊!',
  ]);
});
