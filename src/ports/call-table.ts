import type { CallRequest } from './call-request.js';

/** Serials stay small integers, and wrap long after any call that had one is over. */
const SERIAL_MASK = 2 ** 30 - 1;
const FIRST_CAPACITY = 1024;

const slots = (capacity: number) => new Array<CallRequest | null>(capacity).fill(null);

/**
 * The calls under way, by serial. All the RPCs of a run share one, so that a serial alone tells two calls apart.
 * A serial's low bits are its slot, which costs far less than a Map whose keys keep changing.
 */
export class CallTable {
  private requests = slots(FIRST_CAPACITY);
  private size = 0;
  private lastSerial = 0;

  /** Gives the request a new serial. */
  add(request: CallRequest): void {
    if (++this.size * 2 > this.requests.length) this.grow();
    do this.lastSerial = (this.lastSerial % SERIAL_MASK) + 1;
    while (this.requests[this.slotOf(this.lastSerial)] !== null);
    request.serial = this.lastSerial;
    this.requests[this.slotOf(request.serial)] = request;
  }

  find(serial: number): CallRequest | null {
    const request = this.requests[this.slotOf(serial)];
    return request?.serial === serial ? request : null;
  }

  remove(request: CallRequest): void {
    if (request.serial === 0) return;
    this.requests[this.slotOf(request.serial)] = null;
    request.serial = 0;
    this.size--;
  }

  private slotOf(serial: number): number {
    return serial & (this.requests.length - 1);
  }

  private grow(): void {
    const { requests } = this;
    this.requests = slots(requests.length * 2);
    for (const request of requests) if (request !== null) this.requests[this.slotOf(request.serial)] = request;
  }
}
