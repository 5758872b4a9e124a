import { inspect } from 'node:util';
import { stayAsBolt } from './bolt.js';
import { StormLink } from './link.js';
import { stayAsSpout } from './spout.js';
import { type Packaged, Stay } from './stay.js';

const REMINDER_MS = 60_000;

/** Makes this process the task that Storm's handshake names. It ends with the process. */
export async function runAsGuest(load: () => Promise<Packaged>): Promise<void> {
  let stay: Stay | undefined;
  let isLeaving = false;
  const link = new StormLink(async () => {
    if (isLeaving) return;
    isLeaving = true;
    await stay?.close();
    process.exit(0);
  });
  const die = (error: unknown) => {
    if (isLeaving) return;
    link.reportError(inspect(error));
    process.exit(1);
  };
  const setup = await link.setup;
  process.on('uncaughtException', die);
  try {
    stay = new Stay(link, setup, await load());
    const { kind, restartable } = stay.described;
    if (kind === 'bolt') await stayAsBolt(stay);
    else await stayAsSpout(stay).catch(restartable ? die : (error) => fallSilent(link, error));
  } catch (error) {
    die(error);
  }
}

/** If the process ended, Storm would start another, which would emit everything again. */
function fallSilent(link: StormLink, error: unknown): void {
  const report = () => link.reportError(`The spout has stopped for good. ${inspect(error)}`);
  report();
  setInterval(report, REMINDER_MS);
}
