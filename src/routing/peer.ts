import { type Fault, packFault, unpackFault } from '../ack/fault.js';
import { NOTICE_WORDS, Notice } from '../ack/notice.js';
import type { TreeAddress } from '../ack/tracker.js';
import type { Memory } from '../codec/batch-layout.js';
import { copyInto } from '../codec/copy-bytes.js';
import { bodyOf, type FrameBody, type Link } from '../link/link.js';

/** The tags of control frames: notices one after another, or one fault as JSON. */
export const NOTICES = 0;
const FAULT = 1;

const NOTICES_PER_FRAME = 1024;
/** Where many tasks get a few tuples each, a write to the socket for every grant would be most of the work. */
const RUSH_BYTES = 16 * 1024;

/** One life of another executor, as this one sees it: the link to it, and the notices that are about to leave for it. */
export class Peer implements FrameBody {
  /** Frames of both kinds. When these add up over all executors, none is on its way. */
  sent = 0;
  received = 0;
  private readonly notices = new Int32Array(NOTICES_PER_FRAME * NOTICE_WORDS);
  private readonly noticeBytes = Buffer.from(this.notices.buffer);
  private words = 0;
  /** How much more must be granted before a grant is written at once. */
  private untilRushBytes = 0;

  constructor(
    readonly executor: number,
    readonly link: Link,
    private readonly wake: () => void,
    /** Told of a frame of its that cannot be read. It throws the error if that leaves nothing to trust. */
    readonly onDamage: (error: unknown) => void,
  ) {}

  get isEmpty(): boolean {
    return this.words === 0 && this.link.data.sender.isEmpty && this.link.control.sender.isEmpty;
  }

  notify(kind: Notice, a: number, b: number, c: number, d: number, e: number): void {
    const { notices, words: at } = this;
    if (at === 0) this.wake();
    notices[at] = kind;
    notices[at + 1] = a;
    notices[at + 2] = b;
    notices[at + 3] = c;
    notices[at + 4] = d;
    notices[at + 5] = e;
    this.words = at + NOTICE_WORDS;
    // A sender that is out of credit does nothing until it has its grant.
    if (this.words === notices.length || kind === Notice.grant) this.sendNotices();
    if (kind === Notice.grant) this.rush(b);
  }

  sendData(tag: number, byteLength: number, body: FrameBody): void {
    this.sent++;
    this.link.data.sender.send(tag, byteLength, body);
  }

  sendFault({ owner, slot, generation }: TreeAddress, fault: Fault): void {
    // The fault must not overtake the notices about its tree.
    this.sendNotices();
    const bytes = Buffer.from(JSON.stringify([{ owner, slot, generation }, packFault(fault)]));
    this.sendControl(FAULT, bytes.length, bodyOf(bytes));
    this.wake();
  }

  flush(): void {
    const { link } = this;
    this.untilRushBytes = 0;
    this.sendNotices();
    link.control.sender.flush();
    link.data.sender.flush();
    link.transmit();
  }

  copyTo({ bytes }: Memory, offset: number): void {
    copyInto(bytes, offset, this.noticeBytes, 0, this.words * 4);
  }

  private rush(grantedBytes: number): void {
    this.untilRushBytes -= grantedBytes;
    if (this.untilRushBytes > 0) return;
    this.untilRushBytes = RUSH_BYTES;
    this.link.transmit();
  }

  private sendNotices(): void {
    if (this.words > 0) this.sendControl(NOTICES, this.words * 4, this);
    this.words = 0;
  }

  private sendControl(tag: number, byteLength: number, body: FrameBody): void {
    this.sent++;
    this.link.control.sender.send(tag, byteLength, body);
  }
}

export function readFault({ bytes }: Memory, offset: number, byteLength: number): [TreeAddress, Fault] {
  const [tree, fault] = JSON.parse(bytes.toString('utf8', offset, offset + byteLength));
  return [tree, unpackFault(fault)];
}
