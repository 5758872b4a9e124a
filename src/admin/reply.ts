import type { OutgoingHttpHeaders } from 'node:http';

/** The header by which a client tells the endpoint from another server at that address. */
export const SIGNATURE = 'waterspout-admin';

export interface Reply {
  readonly status: number;
  readonly type: string;
  readonly body: string;
  readonly headers?: OutgoingHttpHeaders;
}

export const text = (status: number, line: string, headers?: OutgoingHttpHeaders): Reply => ({
  status,
  type: 'text/plain; charset=utf-8',
  body: `${line}\n`,
  headers,
});

export const json = (value: unknown): Reply => ({ status: 200, type: 'application/json', body: JSON.stringify(value) });
