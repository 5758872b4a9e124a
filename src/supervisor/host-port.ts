import type { MessagePort } from 'node:worker_threads';
import { preview } from '../base/preview.js';
import type { Report } from '../task/runtime.js';
import { captureOutput } from './output-writer.js';
import { packReport } from './questions.js';
import { type Briefing, type Message, MOST_UNREAD_REPORTS } from './thread-protocol.js';

/** A thread's way to its host. What the thread has printed, and its latest checkpoints, go ahead of all else. */
export class HostPort {
  private readonly output: { flush(): void };
  /** A spout may note one for every tuple, and only the latest matters. */
  private readonly checkpoints = new Map<number, Report>();

  constructor(
    private readonly port: MessagePort,
    private readonly briefing: Briefing,
    private readonly soon: (action: () => void) => void,
  ) {
    this.output = captureOutput((message) => port.postMessage(message), briefing.output);
    process.on('exit', () => this.flush());
  }

  post(message: Message): void {
    this.flush();
    this.port.postMessage(message);
  }

  report(report: Report): void {
    if (report.type === 'checkpoint') {
      if (this.checkpoints.size === 0) this.soon(() => this.flush());
      this.checkpoints.set(report.task, report);
      return;
    }
    this.flush();
    if (report.type === 'log') this.send({ ...report, fields: cloneable(report.fields) });
    else this.send(packReport(report));
  }

  private flush(): void {
    this.output.flush();
    for (const checkpoint of this.checkpoints.values()) this.send(checkpoint);
    this.checkpoints.clear();
  }

  /** Blocks while the host is far behind. The wait returns at once if the host has read one since the load. */
  private send(report: Report): void {
    const { unread } = this.briefing;
    for (let count = Atomics.load(unread, 0); count >= MOST_UNREAD_REPORTS; count = Atomics.load(unread, 0)) {
      Atomics.wait(unread, 0, count);
    }
    Atomics.add(unread, 0, 1);
    this.port.postMessage({ type: 'report', report } satisfies Message);
  }
}

/** A log line is not worth a failure, so a field that cannot cross threads is described instead. */
function cloneable(fields: object): object {
  const copyOf = (value: unknown) => {
    try {
      return typeof value === 'string' || typeof value === 'number' ? value : structuredClone(value);
    } catch {
      return preview(value);
    }
  };
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, copyOf(value)]));
}
