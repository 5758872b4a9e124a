import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { tokenFromEnvironment } from '../admin/options.js';
import { SIGNATURE } from '../admin/reply.js';
import { checkChange } from '../base/check-options.js';
import { WaterspoutError } from '../base/errors.js';
import { addressOf } from '../base/listening.js';
import { invalidOption } from '../base/option-rules.js';
import type { Change } from '../base/options.js';
import { messageOf } from '../base/preview.js';
import type { Finding } from '../diagnosis/index.js';
import { adviceFor } from '../diagnosis/rebalance-command.js';

/** A diagnosis takes five to nine seconds. A change takes as long as the run's own deadline lets it. */
const DIAGNOSIS_TIMEOUT_MS = 30_000;

export async function fetchFindings(address: string): Promise<Finding[]> {
  const signal = AbortSignal.timeout(DIAGNOSIS_TIMEOUT_MS);
  const findings: Finding[] = JSON.parse(await ask(address, 'GET', '/diagnosis', { signal }));
  return findings.map((finding) => ({ ...finding, advice: adviceFor(address, finding) }));
}

/** Gives the run's own words for the outcome. */
export function requestChange(address: string, change: string): Promise<string> {
  return ask(address, 'POST', `/${change}`);
}

export function requestRebalance(address: string, change: Change, timeoutMs: number): Promise<string> {
  if (Object.keys(change).length === 0) throw invalidOption('rebalance needs --parallelism, --threads or --workers');
  // JSON has no Infinity.
  const body = JSON.stringify({ ...checkChange(change), timeoutMs: Math.min(timeoutMs, Number.MAX_SAFE_INTEGER) });
  return ask(address, 'POST', '/rebalance', { body });
}

async function ask(
  address: string,
  method: string,
  path: string,
  { signal, body }: { signal?: AbortSignal; body?: string } = {},
): Promise<string> {
  // As `run` prints it, or as `--admin` takes it.
  const { host, port } = addressOf(address.replace(/^http:\/\/(.*?)\/?$/, '$1'), 'An admin address');
  const token = tokenFromEnvironment();
  const headers = token === null ? {} : { authorization: `Bearer ${token}` };
  const [response]: IncomingMessage[] = await once(
    request({ host, port, method, path, headers, signal }).end(body),
    'response',
  ).catch((cause) => {
    const why = signal?.aborted
      ? 'the time ran out. With --threads 0, a task that blocks silences the endpoint'
      : `${messageOf(cause) || cause.code}. Was it started with --admin?`;
    throw new WaterspoutError('FAILED', `No run answers at ${address}: ${why}`);
  });
  if (response.headers[SIGNATURE] === undefined) {
    const problem = `What answers at ${address}, with status ${response.statusCode}, is not the admin endpoint of a run`;
    throw new WaterspoutError('FAILED', problem);
  }
  const answer = await text(response);
  if (response.statusCode === 200) return answer;
  throw new WaterspoutError('FAILED', `${address} answered ${response.statusCode}: ${answer.trim().slice(0, 4000)}`);
}
