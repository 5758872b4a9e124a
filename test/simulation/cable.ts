import { bodyOf, type Link } from '../../src/link/link.js';
import { createLink, type LinkEnd, openLink } from '../../src/link/ring-link.js';
import type { Thread } from './thread.js';
import type { World } from './world.js';

/** A socket between executors of two workers. It takes frames from the rings of each, and brings them late or never. */
export class Cable {
  readonly ends: [LinkEnd, LinkEnd];
  isCut = false;
  private readonly network: Thread;
  private readonly waiter;
  private readonly lanes;

  constructor(
    world: World,
    readonly executors: readonly [number, number],
  ) {
    const [[first, facingFirst], [second, facingSecond]] = executors.map(() =>
      // No memory is shared across a socket.
      createLink(world.run.settings.ringBytes).map(({ data, control }) => ({ data, control })),
    );
    this.ends = [first, second];
    this.network = world.createThread();
    this.waiter = world.loop.createWaiter(() => this.network.soon(this.carry));
    const [one, other] = [facingFirst, facingSecond].map((end) => openLink(end, this.waiter));
    this.lanes = [...this.lanesBetween(one, other), ...this.lanesBetween(other, one)];
    this.network.soon(this.carry);
  }

  /** Nothing moves for that long, and nothing is lost. */
  stall(durationMs: number): void {
    this.network.occupy(durationMs);
  }

  /** What is on its way is lost, and so is all that is sent from now on. */
  cut(): void {
    this.isCut = true;
  }

  close(): void {
    this.network.isDead = this.isCut = true;
    this.waiter.close();
  }

  private lanesBetween(from: Link, to: Link) {
    return (['control', 'data'] as const).map((lane) => ({
      receiver: from[lane].receiver,
      sender: to[lane].sender,
      post: this.network.createPort(),
    }));
  }

  private readonly carry = (): void => {
    this.waiter.unpark();
    for (const { receiver, sender, post } of this.lanes) {
      sender.flush();
      receiver.poll((tag, { bytes }, offset, byteLength) => {
        const body = bodyOf(Buffer.from(bytes.subarray(offset, offset + byteLength)));
        post(() => this.isCut || sender.send(tag, byteLength, body));
      });
      receiver.release();
    }
    if (!this.waiter.tryPark()) this.network.soon(this.carry);
  };
}
