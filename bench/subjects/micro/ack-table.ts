// The life of a tree of two edges, with many others pending: opened, acked by a bolt that emits, and acked by the next.

import assert from 'node:assert/strict';
import { EdgeIds } from '../../../src/ack/edge-ids.js';
import { TreeTable } from '../../../src/ack/tree-table.js';
import { microRate } from '../shared/micro-rate.js';
import { seededRandom } from '../shared/random.js';

export interface AckTableParams {
  readonly subject: 'waterspout' | 'Map';
  readonly pending: number;
}

type Table = Pick<TreeTable, 'size' | 'open' | 'fold' | 'close'>;

class MapTable implements Table {
  private readonly trees = new Map<number, { low: number; high: number }>();
  private lastId = 0;

  get size(): number {
    return this.trees.size;
  }

  open(): number {
    this.trees.set(++this.lastId, { low: 0, high: 0 });
    return this.lastId;
  }

  fold(id: number, low: number, high: number): boolean {
    const tree = this.trees.get(id) as { low: number; high: number };
    tree.low ^= low;
    tree.high ^= high;
    return (tree.low | tree.high) === 0;
  }

  close(id: number): void {
    this.trees.delete(id);
  }
}

export function measure({ subject, pending }: AckTableParams) {
  const table: Table = subject === 'Map' ? new MapTable() : new TreeTable(seededRandom(1));
  const ids = new EdgeIds(seededRandom(2));
  const [slots, lows, highs] = Array.from({ length: 3 }, () => new Int32Array(pending));
  let completed = 0;
  const { rate, handled } = microRate(pending, () => {
    for (let tree = 0; tree < pending; tree++) {
      slots[tree] = table.open();
      lows[tree] = ids.next();
      highs[tree] = ids.next();
      table.fold(slots[tree], lows[tree], highs[tree]);
    }
    for (let tree = 0; tree < pending; tree++) {
      const low = ids.next();
      const high = ids.next();
      const isEarly = table.fold(slots[tree], lows[tree] ^ low, highs[tree] ^ high);
      if (!isEarly && table.fold(slots[tree], low, high)) completed++;
      table.close(slots[tree]);
    }
  });
  assert.deepEqual({ completed, pending: table.size }, { completed: handled, pending: 0 });
  return { rate };
}
