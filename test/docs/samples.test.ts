import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, launch, project, ROOT } from '../cli/processes.js';
import { samples, samplesIn } from './samples.js';

const LIBRARIES = ['@types', 'flatbuffers', 'tsx', 'vitest'];

const TSCONFIG = {
  extends: join(ROOT, 'tsconfig.json'),
  compilerOptions: { noUnusedLocals: false, noUnusedParameters: false, moduleDetection: 'force' },
  include: ['*.ts', '*.mts', '*.js', '*.mjs'],
  exclude: [],
};

/** A user's project that has Waterspout installed, and these samples as its files. */
function projectWith(all) {
  const path = project({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify(TSCONFIG),
    'given.d.ts': "declare const topology: import('waterspout').Topology, app: import('waterspout').App;",
    'reading.ts': readFileSync(join(ROOT, 'test/codec/fixtures/reading.ts')),
    ...Object.fromEntries(all.map(({ file, source }) => [file, source])),
  });
  for (const name of LIBRARIES) symlinkSync(join(ROOT, 'node_modules', name), path(`node_modules/${name}`));
  symlinkSync(join(ROOT, 'examples'), path('examples'));
  mkdirSync(path('node_modules/.bin'));
  symlinkSync(CLI, path('node_modules/.bin/waterspout'));
  return path;
}

function runIn(path, script) {
  const PATH = [path('node_modules/.bin'), join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  const options = { cwd: path(), env: { ...process.env, PATH }, stdio: ['ignore', 'pipe', 'pipe'] };
  return launch('bash', ['-e', '-o', 'pipefail', '-c', script], options).ended;
}

/** The compiler's complaints, each with its page and line. */
async function compile(all) {
  const { code, stdout, stderr } = await runIn(projectWith(all), 'tsc --pretty false');
  const pageOf = (file) => all.find((sample) => sample.file === file)?.page ?? file;
  return {
    code,
    errors: stdout.replace(/^(\S+)\((\d+),\d+\)/gm, (_, file, line) => `${pageOf(file)}:${line}`) + stderr,
  };
}

function commandFor({ file, source }) {
  if (/^export default /m.test(source)) return `waterspout run ${file}`;
  if (source.includes("from 'vitest'")) return `cp ${file} it.test.ts; vitest run --passWithNoTests it.test.ts`;
  return `node --import tsx ${file}`;
}

test('every sample compiles against the built types', async () => {
  expect(await compile(samples)).toEqual({ code: 0, errors: '' });
});

test('a sample that does not compile is reported with its line', async () => {
  const page = ['Text.', '', '<!-- given: const name = 1; -->', '```js', '', 'topology.output(name);', '```'];
  const { errors } = await compile(samplesIn('wrong.md', page.join('\n')));
  expect(errors).toMatch(/^wrong\.md:6: error TS2554: Expected 2 arguments/);
});

test('no two samples have the same file name', () => {
  const repeats = samples.filter(({ file }, index) => samples.findIndex((other) => other.file === file) < index);
  expect(repeats.map(({ place, file }) => `${place} ${file}`)).toEqual([]);
});

test('a sample that shows its output has <!-- run --> or <!-- not run: REASON --> above it', () => {
  const unchecked = samples.filter(({ output, runs, isExcused }) => output !== null && !runs && !isExcused);
  expect(unchecked.map(({ place }) => place)).toEqual([]);
});

test.for(samples.filter(({ runs }) => runs))('$place runs', async (sample) => {
  const { code, stdout, stderr } = await runIn(projectWith(samples), sample.commands ?? commandFor(sample));
  expect(code, stdout + stderr).toBe(0);
  if (sample.commands !== null) expect(stdout).toBe(sample.output);
  // A program's own lines follow whatever its bolts print.
  else if (sample.output !== null) expect(`\n${stdout}`.slice(-sample.output.length - 1)).toBe(`\n${sample.output}`);
});
