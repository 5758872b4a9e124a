/** One message of the multilang protocol, as it was parsed. Nothing about it has been checked. */
export type Message = Readonly<Record<string, unknown>>;

export interface Listener {
  message(message: Message): void;
  /** Something was printed that is no message. */
  stray(text: string): void;
}

export interface Source {
  readonly component: string;
  readonly stream: string;
  readonly task: number;
}

/** Both directions of one pipe. */
export interface Serializer {
  /** Takes the next bytes that were read. Throws if they cannot be made sense of. */
  read(chunk: Buffer, listener: Listener): void;
  /** What has been read and belongs to no message yet. */
  readonly leftover: string;
  /** These two return the size of what they queued. */
  write(message: unknown): number;
  writeTuple(id: string, source: Source, values: readonly unknown[]): number;
  /** All that is queued. */
  take(): string | Buffer;
}

export const MAX_MESSAGE_BYTES = 128 * 2 ** 20;

export function messageTooLong(): Error {
  return new Error(`one message is longer than ${MAX_MESSAGE_BYTES} bytes`);
}

/** Well above what a `value` may have, and well within any stack. */
export const MAX_NESTING = 500;

export function nestedTooDeeply(): Error {
  return new Error(`one message has more than ${MAX_NESTING} levels of nesting`);
}
