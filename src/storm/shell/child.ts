import { messageOf, preview } from '../../base/preview.js';
import type { Context } from '../../index.js';
import { JsonSerializer } from '../wire/json-serializer.js';
import { MsgpackSerializer } from '../wire/msgpack-serializer.js';
import type { Listener, Message, Serializer, Source } from '../wire/serializer.js';
import { Chatter } from './chatter.js';
import { handshakeOf } from './handshake.js';
import type { ChildSettings } from './options.js';
import { ChildProcess } from './process.js';
import { Vigil } from './vigil.js';

const PULSE_MS = 1000;
/** What is read from a child while its task is full. Stopping at once would also hold up its acks. */
const SLACK_BYTES = 2 ** 20;
/** With `taskIds: false`, a child has between one and two times this many answers in hand. */
const ANSWERS_AHEAD = 64;

/** A spout's or a bolt's half of the protocol. */
export interface Role {
  /** The child has answered the handshake. */
  greeted(): void;
  /** Takes `emit`, `ack`, `fail`, `sync` and whatever is unknown. A throw ends the child. */
  message(message: Message, previous: Message): void;
  /** About once a second. Returns whether the child owes an answer. */
  pulse(): boolean;
}

interface Pressure {
  readonly full: boolean;
  ready(): Promise<void>;
}

/** One life of a child: its handshake, its messages, and the watch on whether it still answers. */
export class Child {
  /** Says what happened to it. It never rejects. */
  readonly ended: Promise<Error>;
  /** It has answered something after the handshake. Until then it may be busy in its `initialize`. */
  isStarted = false;
  private readonly process: ChildProcess;
  private readonly serializer: Serializer;
  private readonly chatter: Chatter;
  private readonly vigil = new Vigil();
  private isGreeted = false;
  /** Why we ended it. */
  private verdict: string | null = null;
  private previous: Message = {};
  private silentMs = 0;
  private slackBytes = SLACK_BYTES;
  private isFlushDue = false;
  private answersInHand = 0;

  constructor(
    private readonly settings: ChildSettings,
    private readonly context: Context,
    private readonly pressure: Pressure,
    private readonly role: Role,
  ) {
    this.serializer = settings.serializer === 'json' ? new JsonSerializer() : new MsgpackSerializer();
    this.chatter = new Chatter(context);
    const handshake = handshakeOf(context, settings.conf);
    this.process = new ChildProcess(settings);
    const { stdout, stderr } = this.process.pipes;
    stdout.on('data', (chunk) => this.read(chunk));
    stderr.setEncoding('utf8').on('data', (text) => this.chatter.stderr(text));
    const pulseMs = Math.min(PULSE_MS, settings.timeoutMs / 4, settings.startTimeoutMs / 4);
    const timer = setInterval(() => this.pulse(pulseMs), pulseMs);
    this.ended = this.process.ended.then((how) => {
      clearInterval(timer);
      return this.obituary(how);
    });
    this.send({ ...handshake, pidDir: this.process.pidDir });
  }

  send(message: unknown): void {
    this.serializer.write(message);
    this.flushSoon();
  }

  /** Tells it where an emit went, if it has asked. */
  answer(emit: Message, tasks: readonly number[]): void {
    if (emit.task || emit.need_task_ids === false) return;
    if (this.settings.taskIds) {
      this.send(tasks);
      this.vigil.answered();
    } else if (--this.answersInHand < ANSWERS_AHEAD) {
      for (; this.answersInHand < 2 * ANSWERS_AHEAD; this.answersInHand++) this.send([]);
    }
  }

  /** Returns its size. */
  sendTuple(id: string, source: Source, values: readonly unknown[]): number {
    this.flushSoon();
    return this.serializer.writeTuple(id, source, values);
  }

  async stop(verdict = 'was stopped'): Promise<void> {
    this.verdict ??= verdict;
    this.process.pipes.stdout.resume();
    await this.process.stop();
  }

  /** All that one turn of the event loop has to say goes in one write. */
  private flushSoon(): void {
    if (this.isFlushDue) return;
    this.isFlushDue = true;
    process.nextTick(this.flush);
  }

  private readonly flush = (): void => {
    this.isFlushDue = false;
    const data = this.serializer.take();
    if (data.length > 0) this.process.pipes.stdin.write(data);
  };

  private read(chunk: Buffer): void {
    if (this.verdict !== null) return;
    // The child may be waiting for task ids, so they leave at the end of this call.
    this.isFlushDue = true;
    try {
      this.serializer.read(chunk, this.listener);
    } catch (error) {
      void this.stop(`broke the protocol: ${messageOf(error)}`);
    }
    this.flush();
    this.slackBytes = this.pressure.full ? this.slackBytes - chunk.length : SLACK_BYTES;
    if (this.slackBytes > 0) return;
    const { stdout } = this.process.pipes;
    const resume = () => void stdout.resume();
    stdout.pause();
    this.pressure.ready().then(resume, resume);
  }

  private readonly listener: Listener = {
    stray: (text) => this.chatter.stray(text),
    message: (message) => {
      const { previous } = this;
      this.previous = message;
      this.silentMs = 0;
      if (typeof message.command === 'string') {
        if (this.chatter.take(message)) return;
        if (!this.isGreeted) throw new Error(`it sent ${preview(message)} before its pid`);
        this.role.message(message, previous);
      } else if (!this.isGreeted && 'pid' in message) {
        this.isGreeted = true;
        this.role.greeted();
      } else throw new Error(`${preview(message)} has no command`);
    },
  };

  /** Silence is counted in pulses, so time for which our own thread was blocked is not held against the child. */
  private pulse(pulseMs: number): void {
    if (this.verdict !== null) return;
    const owesAnswer = !this.isStarted || this.role.pulse();
    this.silentMs = owesAnswer && !this.process.pipes.stdout.isPaused() ? this.silentMs + pulseMs : 0;
    const { timeoutMs, startTimeoutMs } = this.settings;
    if (this.isStarted) {
      if (this.silentMs > timeoutMs) void this.stop(`hung: it was silent for timeoutMs (${timeoutMs})`);
    } else if (this.silentMs > startTimeoutMs) {
      void this.stop(`did not answer within startTimeoutMs (${startTimeoutMs})`);
    } else if (this.silentMs > timeoutMs && this.silentMs - pulseMs <= timeoutMs) {
      this.context.log.warn({}, `The child ${preview(this.settings.command)} is still starting`);
    }
  }

  private obituary(how: string): Error {
    const { chatter, serializer } = this;
    if (serializer.leftover.trim() !== '' && this.verdict !== 'was stopped') chatter.stray(serializer.leftover.trim());
    chatter.flush();
    const lastWords = chatter.lastWords.trim();
    const what = `its child ${preview(this.settings.command)} ${this.verdict ?? how}`;
    return new Error(lastWords === '' ? what : `${what}. It last said:\n${lastWords}`);
  }
}
