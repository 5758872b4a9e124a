import type { TransportSettings } from '../base/settings.js';
import { createLink } from './ring-link.js';
import { createPump, takePump } from './socket-connection.js';
import type { SocketLink, SocketLinkOptions } from './socket-types.js';

export { openSocketLink } from './socket-end.js';

export const MAX_FRAME_BYTES = 2 ** 30;

/** A link whose far end is a socket. `onBroken` is called at most once, on this thread. */
export function createSocketLink(
  transport: TransportSettings,
  ringBytes: number,
  onBroken: (reason: string) => void,
  { maxFrameBytes = MAX_FRAME_BYTES, onEnd = () => onBroken('the link was ended') }: SocketLinkOptions = {},
): SocketLink {
  const { batchBytes, sendThreads, receiveThreads } = transport;
  const [{ control, data }] = createLink(ringBytes);
  let isClosed = false;
  const close = () => {
    isClosed = true;
    pump.close();
  };
  const pump = createPump(transport, () => {
    const outcome = pump.outcome();
    if (outcome === null) return;
    close();
    if (outcome.kind === 'finished') onEnd();
    else onBroken(outcome.reason);
  });
  try {
    const rings = [control.outgoing, control.incoming, data.outgoing, data.incoming];
    pump.carry(
      rings.map((memory) => new Uint8Array(memory)),
      maxFrameBytes,
      sendThreads,
      receiveThreads,
    );
  } catch (error) {
    close();
    throw error;
  }
  return {
    end: {
      control,
      data,
      socket: { pump: pump.id, batchBytes, reads: receiveThreads === 0, writes: sendThreads === 0 },
    },
    attach(connection) {
      const source = takePump(connection);
      try {
        if (!isClosed) pump.adopt(source);
      } finally {
        source.close();
      }
    },
    close,
  };
}
