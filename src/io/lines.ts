import type { None, SpoutDefinition } from '../index.js';
import { type FileOptions, fileDefinition } from './file-definition.js';

type LineFields = { line: 'string' };

/** A tracked tuple for each line of text. The tasks split the files between them, and '-' is standard input. */
export function lines(
  paths: string | readonly string[],
  options: FileOptions = {},
): SpoutDefinition<LineFields, None, unknown> {
  const definition = fileDefinition<LineFields, None>(paths, options, (line, id, out) => {
    out.emit({ line }, id);
    return true;
  });
  return { ...definition, output: { line: 'string' } };
}
