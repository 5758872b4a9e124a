// A data frame carries tuples to one task. Its tag names the lane, and its body is a batch (`codec/batch-layout.ts`).
//
//   tag:   │ task id │ within a cycle: 1 bit │ asks for a grant: 1 bit │
//   rows:  │ tuples in all │ run │ run │ …
//
// A run is tuples with one origin and one tree. They have one edge id between them, and so one ack.
//
//   run:   │ origin, call: 1 bit, replay: 1 bit, tracked: 1 bit │ tuples │ tree │ call │ tuples' fields …
//   tree:  │ owner │ slot │ generation │ low │ high │
//   call:  │ serial │ rpc │ deadline, a 64-bit float │
//
// The rest are 32-bit integers. A run has a tree and a call only if their bits are set.

export const RUN_TRACKED = 1;
export const RUN_REPLAY = 2;
export const RUN_CALL = 4;
export const RUN_ORIGIN_SHIFT = 3;
export const RUN_BYTES = 8;
export const TRACKED_RUN_BYTES = 28;

/** Tuples within a cycle have a lane of their own, so that they keep moving when the way in is shut. */
export const laneOf = (taskId: number, inCycle: boolean): number => taskId * 2 + (inCycle ? 1 : 0);
export const taskOfLane = (lane: number): number => lane >> 1;
export const isCycleLane = (lane: number): boolean => (lane & 1) === 1;

export const frameTag = (lane: number, asksForGrant: boolean): number => lane * 2 + (asksForGrant ? 1 : 0);
export const laneOfTag = (tag: number): number => tag >> 1;
export const asksForGrant = (tag: number): boolean => (tag & 1) === 1;
