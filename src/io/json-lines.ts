import { WaterspoutError } from '../base/errors.js';
import { recordParser } from '../base/json-record.js';
import { preview } from '../base/preview.js';
import type { Emit, Fields, SpoutDefinition } from '../index.js';
import { type FileOptions, fileDefinition } from './file-definition.js';
import { isBadLine } from './line-errors.js';

type Streams = { invalid: { path: 'string'; offset: 'number'; text: 'string'; message: 'string' } };

/**
 * A tracked tuple for each line that holds a JSON object. Blank lines are skipped.
 * A bad record goes to the stream `invalid`. If that has no subscriber, it ends the run.
 */
export function jsonLines<const F extends Fields>(
  paths: string | readonly string[],
  output: F,
  options: FileOptions = {},
): SpoutDefinition<F, Streams, unknown> {
  if (typeof output !== 'object' || output === null) {
    throw new WaterspoutError(
      'INVALID_TOPOLOGY',
      `jsonLines needs the fields to read, such as { id: 'number' }, but was given ${preview(output)}`,
    );
  }
  const parse = recordParser(output);
  const definition = fileDefinition<F, Streams>(paths, options, (text, id, out, place) => {
    if (text[0] !== '{' && text.trim() === '') return false;
    try {
      out.emit(parse(text) as Emit<F>, id);
    } catch (error) {
      if (!isBadLine(error)) throw error;
      const { code, message } = error;
      const receivers = out.to('invalid').emit({ path: place.path, offset: place.offset, text, message }, id);
      if (receivers.length === 0) {
        throw new WaterspoutError(code, `${message}. To go on past bad records, subscribe to the stream "invalid"`);
      }
    }
    return true;
  });
  const invalid = { path: 'string', offset: 'number', text: 'string', message: 'string' } as const;
  return { ...definition, output, streams: { invalid } };
}
