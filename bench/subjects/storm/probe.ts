// Every task of either engine has a probe, which connects to the harness and answers each line with a report.
// The line is "brief", "all", or the terms of a new schedule.

import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { threadId } from 'node:worker_threads';
import { FLAT_OUT, nowMs, Schedule, type Terms } from './schedule.js';

export interface Report {
  readonly component: string;
  readonly pid: number;
  readonly thread: number;
  /** By the source. */
  readonly emitted: number;
  /** Acks at the source, and tuples at the last bolt. */
  readonly finished: number;
  readonly checksum: number;
  readonly firstAtMs: number;
  /** These two are empty unless all was asked for. */
  readonly latenciesMs: readonly number[];
  readonly counts: readonly (readonly [word: string, count: number])[];
}

export function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(31, hash) + text.charCodeAt(at)) | 0;
  return hash;
}

/** The order of tuples does not matter to it, but which text came with which id does. */
export function addToChecksum(checksum: number, id: number, hash: number): number {
  return (checksum + Math.imul(hash, 2 * id + 1)) | 0;
}

export class Probe {
  readonly socket: Socket;
  schedule = new Schedule(FLAT_OUT);
  emitted = 0;
  private finished = 0;
  private checksum = 0;
  private firstAtMs = 0;
  private readonly latenciesMs: number[] = [];

  constructor(
    path: string,
    private readonly component: string,
    readonly counts = new Map<string, { count: number }>(),
  ) {
    this.socket = connect(path);
    createInterface(this.socket).on('line', (line) => {
      if (line.includes(' ')) this.schedule = new Schedule(line.split(' ').map(Number) as Terms);
      this.socket.write(`${JSON.stringify(this.report(line === 'all'))}\n`);
    });
  }

  time(id: number): void {
    if (this.schedule.isTimed(id)) this.latenciesMs.push(this.schedule.msSinceDue(id));
  }

  finish(id: number, hash: number): void {
    if (this.finished++ === 0) this.firstAtMs = nowMs();
    this.checksum = addToChecksum(this.checksum, id, hash);
  }

  private report(isFull: boolean): Report {
    const { component, emitted, finished, checksum, firstAtMs } = this;
    const latenciesMs = isFull ? this.latenciesMs : [];
    const counts = isFull ? Array.from(this.counts, ([word, { count }]) => [word, count] as const) : [];
    return {
      component,
      pid: process.pid,
      thread: threadId,
      emitted,
      finished,
      checksum,
      firstAtMs,
      latenciesMs,
      counts,
    };
  }
}
