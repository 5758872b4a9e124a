import type { Emit, Fields } from 'waterspout';
import type { Writer } from 'waterspout/channel';

/** How many tuples go between looks at `isOver`. */
const STEP = 256;

/** Offers as fast as the writer takes them, closes it, and returns how many there were. */
export async function offerAll<F extends Fields>(
  writer: Writer<F>,
  tupleOf: (id: number) => Emit<F>,
  isOver: () => boolean,
): Promise<number> {
  let sent = 0;
  const tryStep = () => {
    let id = sent;
    const end = id + STEP;
    while (id < end && writer.offer(tupleOf(id))) id++;
    sent = id;
    return id === end;
  };
  while (!isOver()) if (!tryStep()) await writer.ready();
  await writer.close();
  return sent;
}
