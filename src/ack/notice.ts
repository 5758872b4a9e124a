/** What one executor tells another on the control lane. A notice is its kind and five 32-bit integers. */
export enum Notice {
  /** owner, slot, generation, low, high */
  ack = 0,
  /** owner, slot, generation, keeper: an input of the tree stays in a bolt, held (task id) or awaited (its negative). */
  park = 1,
  /** owner, slot, generation: that input is settled. */
  resume = 2,
  /** owner, slot, generation */
  touch = 3,
  /** owner, 0, generation: to every executor. A tree that had parked inputs is no more. */
  expired = 4,
  /** lane, bytes, tuples, ranDry: the answer to a frame that asked for it. */
  grant = 5,
  /** stage, congested: to every executor. */
  congestion = 6,
}

export const NOTICE_WORDS = 6;
