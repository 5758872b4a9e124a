// The stack of another thread, which may be stuck. The inspector evaluates an expression by interrupting the thread,
// so an Error that is made there has the interrupted frames beneath it. No port is opened, and nothing is paused.

import { Session } from 'node:inspector/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 500;
const MOST_FRAMES = 12;
const EVALUATE = JSON.stringify({
  id: 1,
  method: 'Runtime.evaluate',
  params: { expression: 'new Error().stack', silent: true },
});
const OUR_FOLDER = new URL('.', import.meta.url).href;

/**
 * `isWanted` says when the thread is doing what is asked about. Null if it has no JavaScript on its stack, or stays
 * in native code, which nothing interrupts.
 */
export async function stackOfThread(threadId: number, isWanted: () => boolean): Promise<string | null> {
  const session = new Session();
  const attached = Promise.withResolvers<string>();
  const answered = Promise.withResolvers<string | undefined>();
  session.on('NodeWorker.attachedToWorker', ({ params }) => {
    if (params.workerInfo.title.startsWith(`[worker ${threadId}]`)) attached.resolve(params.sessionId);
  });
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) =>
    answered.resolve(JSON.parse(params.message).result?.result?.value),
  );
  const ask = async () => {
    await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
    const sessionId = await attached.promise;
    for (let waitedMs = 0; waitedMs < PATIENCE_MS / 4 && !isWanted(); waitedMs++) await sleep(1);
    await session.post('NodeWorker.sendMessageToWorker', { sessionId, message: EVALUATE });
    return answered.promise;
  };
  session.connect();
  try {
    return ownFrames(String((await Promise.race([ask(), sleep(PATIENCE_MS, '', { ref: false })])) ?? ''));
  } finally {
    session.disconnect();
  }
}

/** Without the Error's own two lines, and without the engine and Node beneath the user's last frame. */
function ownFrames(stack: string): string | null {
  const frames = stack.split('\n').slice(2);
  const last = frames.findLastIndex((frame) => !frame.includes(OUR_FOLDER) && !/[ (](?:node|waterspout):/.test(frame));
  return frames.slice(0, Math.min(MOST_FRAMES, last + 1)).join('\n') || null;
}
