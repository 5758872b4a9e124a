// The entry point of a worker process that the host has started.

import { loadAddon } from '../../link/addon.js';
import { Foreman } from './foreman.js';
import type { Summons } from './processes.js';
import { CONTROL_LINK } from './protocol.js';
import { Sockets } from './sockets.js';

/** An ordinary exit waits for the threads, and one of them may be blocked for good. */
const die = () => process.kill(process.pid, 'SIGKILL');

// No worker outlives its host. The kernel closes the channel however the host ends, but a stopped process cannot see it.
loadAddon().dieWithParent();
process.on('disconnect', die);
if (!process.connected) die();
// A terminal signals the whole process group. The host drains the run, and needs its workers for that.
process.on('SIGINT', () => {});
process.on('SIGTERM', () => {});

process.once('message', async ({ identity, transport, host }: Summons) => {
  const sockets = new Sockets({ identity, transport, peers: null, logger: null });
  await sockets.listen();
  const connection = await sockets.dial(
    host.worker,
    host.port,
    host.incarnation,
    CONTROL_LINK,
    new AbortController().signal,
  );
  const foreman = new Foreman(connection, sockets, {
    threads: 0,
    forwardsOutput: true,
    adapt: (charter) => charter,
    keeps: () => false,
  });
  await foreman.parted.promise;
  die();
});
