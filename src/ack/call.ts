/** The `call` that a tree serves. Every share of the tree has it, so that a reply finds its way back. */
export class Call {
  /** What this executor has replied under this object, as `maxCallBytes` counts it. */
  replyBytes = 0;

  constructor(
    /** The host's number for this attempt at the call. */
    readonly serial: number,
    /** The index of the component that gathers its replies. */
    readonly rpc: number,
    /** In milliseconds since 1970 by the host's clock, or Infinity. */
    readonly deadlineMs: number,
  ) {}
}

/** Stands for the calls of a tuple that is anchored to more than one. */
export const SEVERAL_CALLS = new Call(-1, -1, Infinity);

export function callOfAll(calls: readonly (Call | null)[]): Call | null {
  const known = calls.filter((call) => call !== null);
  return known.every((call) => call.serial === known[0].serial) ? (known[0] ?? null) : SEVERAL_CALLS;
}
