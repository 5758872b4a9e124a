// A channel's only flow control is the room in its rings, of which a handle takes next to none. So a batch that is
// charged for its blocks is followed by a frame of that length, which nobody writes or reads.

import type { FrameBody, FrameSender } from '../link/link.js';

export const BALLAST_TAG = 1;

const NOTHING: FrameBody = { copyTo() {} };

export function sendBallast(sender: FrameSender, chargedBytes: number, maxRecordBytes: number): void {
  sender.send(BALLAST_TAG, Math.min(chargedBytes, maxRecordBytes), NOTHING);
}
