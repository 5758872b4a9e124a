import { fileURLToPath } from 'node:url';
import { messageOf } from '../base/preview.js';

const OUR_FOLDER = new URL('.', import.meta.url);
const OUR_PLACES = [OUR_FOLDER.href, fileURLToPath(OUR_FOLDER)];
const FRAME = /^\s+at /;
const NOT_THE_USERS = [
  // Node, and our generated code.
  /[ (](?:node|waterspout):/,
  // Built-ins, such as `Array.map` and `Promise.all`.
  /\((?:<anonymous>|index \d+)\)$/,
  /node_modules[\\/](?:commander|tsx|esbuild|node-gyp-build)[\\/]/,
];

/** A failure for the person who ran the command: what it and its causes say, and their own code's stack lines. */
export function describeFailure(failure: unknown): string {
  const lines = [headlineOf(failure)];
  for (const error of chainOf(failure)) {
    if (!lines.some((line) => line.includes(messageOf(error)))) lines.push(`Caused by ${headlineOf(error)}`);
    if (Error.isError(error)) lines.push(...placesOf(error).filter((place) => !lines.includes(place)));
  }
  return lines.join('\n');
}

function headlineOf(error: unknown): string {
  return Error.isError(error) && error.name !== 'WaterspoutError' ? String(error) : messageOf(error);
}

/** A set, because causes can form a loop. */
function chainOf(failure: unknown): Set<unknown> {
  const chain = new Set([failure]);
  for (const error of chain) if (Error.isError(error) && error.cause !== undefined) chain.add(error.cause);
  return chain;
}

function placesOf(error: Error): string[] {
  const stack = String(error.stack ?? '');
  // Node heads a syntax error's stack with the file, the line of source and a caret.
  const excerpt = /^.+:\d+\n.*\n.*(?=\n+SyntaxError)/.exec(stack) ?? [];
  const frames = stack.replace(error.message, '').split('\n');
  return [...excerpt, ...frames.filter(isUsersFrame)];
}

function isUsersFrame(line: string): boolean {
  if (!FRAME.test(line)) return false;
  return !OUR_PLACES.some((place) => line.includes(place)) && !NOT_THE_USERS.some((pattern) => pattern.test(line));
}
