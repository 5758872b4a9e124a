// What `lines` and `jsonLines` share: their options, and opening a task.

import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { DEFAULT_MAX_TUPLE_BYTES } from '../base/settings.js';
import type { Fields, Named, SourceOptions, SpoutDefinition, SpoutOut } from '../index.js';
import { Checkpoints } from './checkpoints.js';
import { Encoding } from './encoding.js';
import { type EmitLine, FileTask } from './file-task.js';
import { filesDone } from './resumption.js';
import { inspect, isStandardInput, isStream } from './sources.js';

export interface FileOptions extends SourceOptions {
  /** Number of tasks, which split the files between them. Default 1; 'auto' is one per thread. */
  parallelism?: number | 'auto';
  /** A `TextDecoder` label. Default 'utf-8'. */
  encoding?: string;
  /** The longest line, as stored and without its ending. Default 16 MiB, like `maxTupleBytes`. */
  maxLineBytes?: number;
}

/** A line must fit one string, and V8's longest is just under 512 MiB. */
const LARGEST_LIMIT_BYTES = 500 * 1024 * 1024;

export function fileDefinition<F extends Fields, S extends Named>(
  given: string | readonly string[],
  { encoding = 'utf-8', maxLineBytes = DEFAULT_MAX_TUPLE_BYTES, ...spoutOptions }: FileOptions,
  emitLine: EmitLine<SpoutOut<F, S, unknown>>,
): SpoutDefinition<F, S, unknown> {
  const paths = checkPaths(given);
  const format = { encoding: new Encoding(encoding), maxLineBytes: checkLimit(maxLineBytes) };
  // Going on from the acked prefix can repeat lines, which only `retry` agrees to.
  const restartable = spoutOptions.retry !== undefined && !paths.some(isStream);
  return {
    ...spoutOptions,
    restartable,
    async open(context, out) {
      // Not refused sooner, so that a module that takes its paths from the command line can be imported without any.
      if (paths.length === 0) throw invalid("there are no files to read. Give a path, or '-' for standard input");
      const sources = await inspect(paths, format.encoding, filesDone(context));
      const stream = restartable && sources.find(({ kind }) => kind === 'stream');
      if (stream) throw invalid(`${stream.path} became a pipe or device after the spout was defined. Create it first`);
      const checkpoints = restartable ? new Checkpoints(context, sources) : undefined;
      return new FileTask(sources, format, emitLine, context, out, checkpoints);
    },
  };
}

function checkPaths(given: unknown): readonly string[] {
  const paths: unknown[] = [given].flat();
  if (!paths.every((path) => typeof path === 'string')) {
    throw invalid(`paths must be a string or an array of strings, but is ${preview(given)}`);
  }
  if (paths.filter(isStandardInput).length > 1) throw invalid('standard input can be read only once. List it once');
  return paths;
}

function checkLimit(maxLineBytes: number): number {
  if (Number.isInteger(maxLineBytes) && maxLineBytes >= 1 && maxLineBytes <= LARGEST_LIMIT_BYTES) return maxLineBytes;
  throw invalid(
    `maxLineBytes must be a whole number from 1 to ${LARGEST_LIMIT_BYTES}, but is ${preview(maxLineBytes)}`,
  );
}

function invalid(message: string): WaterspoutError {
  return new WaterspoutError('INVALID_OPTION', message);
}
