import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatWithOptions } from 'node:util';
import type { Logger } from '../../index.js';
import { JsonSerializer } from '../wire/json-serializer.js';
import type { Message } from '../wire/serializer.js';

const WRITE_BYTES = 64 * 1024;
const LEVELS = { debug: 1, info: 2, warn: 3, error: 4 } as const;

export interface Setup {
  readonly taskid: number;
  readonly componentid: string;
  readonly 'task->component': Readonly<Record<string, string>>;
}

/** This process as a multilang child. It takes over the standard streams, and sends what is printed to Storm's log. */
export class StormLink {
  /** Reading stops after the handshake, until `listen` is called. */
  readonly setup: Promise<Setup>;
  readonly logger: Logger = {
    debug: (fields, message) => this.log('debug', message, fields),
    info: (fields, message) => this.log('info', message, fields),
    warn: (fields, message) => this.log('warn', message, fields),
    error: (fields, message) => this.log('error', message, fields),
  };
  private readonly serializer = new JsonSerializer();
  private readonly write = process.stdout.write.bind(process.stdout);
  private queued = '';
  private handler: (message: Message) => void;

  /** `onGone` is called when Storm has let go of this process. */
  constructor(onGone: () => void) {
    const greeting = Promise.withResolvers<Setup>();
    this.setup = greeting.promise;
    this.handler = ({ pidDir, context }) => {
      process.stdin.pause();
      writeFileSync(join(pidDir as string, `${process.pid}`), '');
      this.send({ pid: process.pid });
      this.divert(process.stdout, 'info');
      this.divert(process.stderr, 'warn');
      greeting.resolve(context as Setup);
    };
    const listener = { message: (message: Message) => this.handler(message), stray() {} };
    process.stdin.on('data', (chunk: Buffer) => this.serializer.read(chunk, listener)).on('end', onGone);
    process.stdout.on('error', onGone);
    process.on('SIGTERM', onGone).on('exit', this.flush);
  }

  listen(handler: (message: Message) => void): void {
    this.handler = handler;
    process.stdin.resume();
  }

  /** It blocks while Storm is not reading, which holds back whatever emits. */
  send(message: object): void {
    if (this.queued === '') process.nextTick(this.flush);
    this.queued += `${JSON.stringify(message)}\nend\n`;
    if (this.queued.length >= WRITE_BYTES) this.flush();
  }

  /** Storm's UI shows it. */
  reportError(text: string): void {
    this.send({ command: 'error', msg: text });
  }

  private readonly flush = (): void => {
    if (this.queued !== '') this.write(this.queued);
    this.queued = '';
  };

  /** Storm's log names the component already, and the task id here is not Storm's. */
  private log(level: keyof Logger, message: string, given: object): void {
    const { component: _id, task: _task, ...fields } = given as Record<string, unknown>;
    const details = Object.keys(fields).length > 0 ? [fields] : [];
    const msg = formatWithOptions({ breakLength: Infinity }, '%s', message, ...details);
    this.send({ command: 'log', level: LEVELS[level], msg });
  }

  private divert(stream: NodeJS.WriteStream, level: keyof Logger): void {
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
      this.log(level, Buffer.from(chunk).toString().replace(/\n$/, ''), {});
      const callback = rest.at(-1);
      if (typeof callback === 'function') process.nextTick(callback);
      return true;
    };
  }
}
