// POST /rebalance. Its body is the change that `app.rebalance` takes, with `timeoutMs` beside it.

import type { IncomingMessage } from 'node:http';
import { counted } from '../base/amounts.js';
import { isRecord } from '../base/is-record.js';
import { invalidOption } from '../base/option-rules.js';
import { messageOf, preview } from '../base/preview.js';
import { type App, type Reading, WaterspoutError } from '../index.js';
import { type Reply, text } from './reply.js';

const MOST_BODY_BYTES = 64 * 1024;
const STATUS_OF_REFUSAL: Readonly<Record<string, number>> = { INVALID_OPTION: 400, FAILED: 409, TIMEOUT: 504 };

export async function rebalance(app: App, request: IncomingMessage): Promise<Reply> {
  const body = await bodyOf(request);
  if (body === null) return text(413, `The body may have at most ${MOST_BODY_BYTES} bytes`);
  try {
    const { timeoutMs, ...change } = objectIn(body);
    await app.rebalance(change, { timeoutMs: timeoutMs as number | undefined });
  } catch (error) {
    if (!(error instanceof WaterspoutError && error.code in STATUS_OF_REFUSAL)) throw error;
    return text(STATUS_OF_REFUSAL[error.code], error.message);
  }
  // The change is made, even if this peer has left the run since.
  return text(200, await app.observe().then(describeSize, () => 'The run was rebalanced.'));
}

/** Null as soon as it is too long. The rest is then dropped as it comes, so that the client can read the answer. */
async function bodyOf(request: IncomingMessage): Promise<string | null> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.byteLength;
    if (bytes > MOST_BODY_BYTES) break;
    chunks.push(chunk);
  }
  request.resume();
  return bytes > MOST_BODY_BYTES ? null : new TextDecoder().decode(Buffer.concat(chunks));
}

function objectIn(body: string): Readonly<Record<string, unknown>> {
  const expected = 'The body must be a JSON object, such as {"parallelism":{"count":4}}';
  let value: unknown;
  try {
    value = JSON.parse(body);
  } catch (error) {
    throw invalidOption(`${expected}: ${messageOf(error)}`);
  }
  if (isRecord(value)) return value;
  throw invalidOption(`${expected}, not ${preview(value)}`);
}

function describeSize({ settings, peer, workers, components }: Reading): string {
  const threads = counted(settings.threads, 'thread');
  const processes = peer === null ? counted(settings.workers, 'worker') : counted(workers.length, 'peer');
  const size = peer === null && settings.workers === 0 ? threads : `${processes} of ${threads}`;
  const rows = components.map(({ id, tasks }) => `\n  ${JSON.stringify(id)}: ${counted(tasks.length, 'task')}`);
  return `The run now has ${size}.${rows.join('')}`;
}
