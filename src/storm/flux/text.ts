import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../base/preview.js';
import { refusal } from './refusal.js';

/** SnakeYAML allows 3 Mi characters. Parsing takes some hundred times as much memory. */
export const MAX_FILE_BYTES = 4 * 2 ** 20;

const UTF_16: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** A file's text, with line feeds. `otherwise` is the encoding of a file that is not Unicode, if its format has one. */
export function readText(path: string, otherwise?: 'latin1'): string {
  let bytes: Buffer | undefined;
  let text: string;
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`it is longer than ${MAX_FILE_BYTES} bytes`);
    bytes = readFileSync(path);
    text = new TextDecoder(UTF_16[bytes.toString('hex', 0, 2)] ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    if (bytes === undefined) throw refusal(`${path} cannot be read: ${messageOf(error)}`);
    if (otherwise === undefined) throw refusal(`${path} is not Unicode text. Save it as UTF-8`);
    text = bytes.toString(otherwise);
  }
  if (text.includes('\0')) throw refusal(`${path} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8`);
  return text.replace(/\r\n?/g, '\n');
}
