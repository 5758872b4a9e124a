// node scripts/check-imports.js [SOURCE_FOLDER]
// Fails if any import in src/ points up or across the layers. Imports of types count too.

import { readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { filesUnder } from './steps/stamp.js';

/** The public API: index.ts, which is the one file outside a folder. */
const PUBLIC_API = 'index';

/** Each may import those in the rows below it, and none in its own row. */
const LAYERS = [
  ['cli'],
  ['admin', 'dashboard'],
  ['io', 'kafka', 'storm', 'drpc', 'diagnosis'],
  [PUBLIC_API],
  ['host', 'testing'],
  ['supervisor', 'ports'],
  ['control'],
  ['executor'],
  ['task', 'routing', 'channel'],
  ['ack', 'flow', 'grouping', 'metrics'],
  ['topology'],
  ['link'],
  ['codec'],
  ['base'],
];

const SPECIFIER = /\b(?:from|import)\s*\(?\s*['"](\.{1,2}\/[^'"]+|waterspout(?:\/[^'"]+)?)['"]/g;
const COMMENT_LINE = /^\s*(?:\/\/|\/?\*).*$/gm;

/** @param {string} layer */
const rowOf = (layer) => LAYERS.findIndex((row) => row.includes(layer));

/** @param {string} path Relative to the source folder. */
const layerOf = (path) => path.split(sep)[0].replace(/\.[jt]s$/, '');

/**
 * @param {string} from
 * @param {string} to
 */
function mayImport(from, to) {
  if (from === to || (from === 'routing' && to === 'task')) return true;
  // The row of io/ is built on the public API, as a third party's code would be.
  if (rowOf(from) === rowOf('io')) return to === PUBLIC_API || to === 'base';
  return rowOf(to) > rowOf(from);
}

/**
 * @param {string} sourceFolder
 * @param {string} file
 */
function problemsIn(sourceFolder, file) {
  const from = layerOf(relative(sourceFolder, file));
  if (rowOf(from) < 0) return [`${file}: ${from} is in no layer. Add it to scripts/check-imports.js.`];
  const code = readFileSync(file, 'utf8').replace(COMMENT_LINE, '');
  return [...code.matchAll(SPECIFIER)].flatMap(([, specifier]) => {
    const to = specifier.startsWith('.') ? layerOf(relative(sourceFolder, join(dirname(file), specifier))) : specifier;
    return mayImport(from, to) ? [] : [`${file}: ${from} may not import ${to} ('${specifier}').`];
  });
}

const sourceFolder = process.argv[2] ?? 'src';
const problems = filesUnder(sourceFolder)
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) => problemsIn(sourceFolder, file));
for (const problem of problems) console.error(problem);
process.exitCode = problems.length === 0 ? 0 : 1;
