import { StringDecoder } from 'node:string_decoder';
import { preview } from '../../base/preview.js';
import { parseJson, toJson } from './json.js';
import {
  type Listener,
  MAX_MESSAGE_BYTES,
  type Message,
  messageTooLong,
  type Serializer,
  type Source,
} from './serializer.js';

const END = '\nend\n';
const ANY_END = /\nend\r?\n/;
const LONGEST_END = '\nend\r\n'.length;
const OBJECT_START = /\{\s*"/g;
const MOST_STARTS_TRIED = 32;
const OF_THE_PROTOCOL = /"command"\s*:\s*"(?:emit|ack|fail|sync)"/;

/** Storm's own format: JSON, then a line that says `end`. */
export class JsonSerializer implements Serializer {
  leftover = '';
  /** The end of `leftover`. Searching all of that after each read would take quadratic time. */
  private tail = '';
  private queued = '';
  private readonly decoder = new StringDecoder('utf8');
  private readonly headings = new WeakMap<Source, string>();

  read(chunk: Buffer, listener: Listener): void {
    const text = this.decoder.write(chunk);
    const recent = this.tail + text;
    this.leftover += text;
    if (!ANY_END.test(recent)) {
      this.tail = recent.slice(-LONGEST_END);
      if (this.leftover.length > MAX_MESSAGE_BYTES) throw messageTooLong();
      return;
    }
    const frames = this.leftover.split(this.leftover.includes('\r') ? ANY_END : END);
    this.leftover = frames.pop() as string;
    this.tail = this.leftover.slice(-LONGEST_END);
    for (const frame of frames) {
      const message = messageIn(frame) ?? salvage(frame, listener);
      if (message) listener.message(message);
    }
  }

  write(message: unknown): number {
    return this.queue(toJson(message) + END);
  }

  writeTuple(id: string, source: Source, values: readonly unknown[]): number {
    let heading = this.headings.get(source);
    if (heading === undefined) {
      heading = `","comp":${toJson(source.component)},"stream":${toJson(source.stream)},"task":${source.task},"tuple":`;
      this.headings.set(source, heading);
    }
    return this.queue(`{"id":"${id}${heading}${toJson(values)}}${END}`);
  }

  take(): string {
    const { queued } = this;
    this.queued = '';
    return queued;
  }

  private queue(text: string): number {
    this.queued += text;
    return text.length;
  }
}

function messageIn(text: string): Message | undefined {
  try {
    const parsed = parseJson(text);
    return typeof parsed === 'object' && parsed !== null ? (parsed as Message) : undefined;
  } catch {
    return undefined;
  }
}

/** Finds the message behind whatever was printed before it. A damaged one must not be skipped, or a tuple is lost. */
function salvage(frame: string, listener: Listener): Message | undefined {
  const starts = Array.from(frame.matchAll(OBJECT_START), ({ index }) => index);
  const lastLineAt = frame.trimEnd().lastIndexOf('\n') + 1;
  const likely = [lastLineAt, ...starts.slice(0, MOST_STARTS_TRIED), ...starts.slice(-MOST_STARTS_TRIED)];
  const at = likely.find((start) => messageIn(frame.slice(start))) ?? frame.length;
  const stray = frame.slice(0, at).trim();
  if (OF_THE_PROTOCOL.test(stray)) throw new Error(`this is not valid JSON: ${preview(stray)}`);
  if (stray !== '') listener.stray(stray);
  return messageIn(frame.slice(at));
}
