import { BatchReader } from '../../src/codec/batch-reader.js';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { loadAddon } from '../../src/link/addon.js';

const { Escrow, newEscrowId } = loadAddon();

/** A writer and its readers. One that has not come has no escrow. */
export function ends(haveCome = [true]) {
  const ids = haveCome.map(newEscrowId);
  const writer = new BatchWriter();
  writer.loans.escrows = ids.map((id) => new Escrow(id, false));
  const readers = ids.map((id, index) =>
    Object.assign(new BatchReader(), { escrow: haveCome[index] ? new Escrow(id, true) : null }),
  );
  return { writer, readers, reader: readers[0] };
}
