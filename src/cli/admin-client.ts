import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { tokenFromEnvironment } from '../admin/options.js';
import { WaterspoutError } from '../base/errors.js';
import { addressOf } from '../base/listening.js';
import { messageOf } from '../base/preview.js';
import type { Finding } from '../diagnosis/index.js';

/** A diagnosis takes five seconds. A change takes as long as the run's own deadline lets it. */
const DIAGNOSIS_TIMEOUT_MS = 30_000;

export async function fetchFindings(address: string): Promise<Finding[]> {
  const { type, body } = await ask(address, 'GET', '/diagnosis', AbortSignal.timeout(DIAGNOSIS_TIMEOUT_MS));
  const findings = type === 'application/json' ? JSON.parse(body) : null;
  if (Array.isArray(findings)) return findings;
  throw new WaterspoutError('FAILED', `What answers at ${address} is not the admin endpoint of a run`);
}

/** Gives the run's own words for the outcome. */
export async function requestChange(address: string, change: string): Promise<string> {
  return (await ask(address, 'POST', `/${change}`)).body;
}

async function ask(address: string, method: string, path: string, signal?: AbortSignal) {
  // As `run` prints it, or as `--admin` takes it.
  const { host, port } = addressOf(address.replace(/^http:\/\/(.*?)\/?$/, '$1'), 'An admin address');
  const token = tokenFromEnvironment();
  const headers = token === null ? {} : { authorization: `Bearer ${token}` };
  const [response]: IncomingMessage[] = await once(
    request({ host, port, method, path, headers, signal }).end(),
    'response',
  ).catch((cause) => {
    const why = signal?.aborted ? 'it did not answer in time' : messageOf(cause) || cause.code;
    throw new WaterspoutError('FAILED', `No run answers at ${address}: ${why}. Was it started with --admin?`);
  });
  const body = await text(response);
  if (response.statusCode === 200) return { type: response.headers['content-type'], body };
  throw new WaterspoutError('FAILED', `${address} answered ${response.statusCode}: ${body.trim().slice(0, 4000)}`);
}
