import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { EdgeIds } from '../../src/ack/edge-ids.js';
import { TreeTable } from '../../src/ack/tree-table.js';
import { seededRandom } from '../../src/testing/seeded-random.js';

fc.configureGlobal({ seed: 3 });

/** The last two start the generations just before they pass through zero, and through the sign bit. */
const anyStart = fc.constantFrom(0.3, 1 - 2 ** -30, 0.5 - 2 ** -30);

test('a tree is open from its opening to its closing, and never again', async () => {
  const steps = fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 500, size: 'max' });
  await fc.assert(
    fc.property(anyStart, steps, (start, closings) => {
      const table = new TreeTable(() => start);
      const open = [];
      const closed = [];
      const openOne = () => {
        const slot = table.open();
        open.push([slot, table.generationOf(slot)]);
      };
      for (const closing of closings) {
        openOne();
        if (closing === null) continue;
        closed.push(...open.splice(closing % open.length, 1));
        table.close(closed.at(-1)[0]);
      }
      expect(table.openSlots()).toEqual(open.map(([slot]) => slot).sort((a, b) => a - b));
      expect([...open, ...closed].filter(([slot, generation]) => table.isOpen(slot, generation))).toEqual(open);
    }),
  );
});

test('a tree completes with its last ack, in whatever order they come', async () => {
  const anyShare = fc.record({ parent: fc.nat(), turn: fc.nat() });
  await fc.assert(
    fc.property(fc.integer(), fc.array(anyShare, { minLength: 2, maxLength: 60 }), (seed, shape) => {
      const ids = new EdgeIds(seededRandom(seed));
      const shares = shape.map((share) => ({ ...share, low: 0, high: 0 }));
      for (const [index, share] of shares.entries()) {
        const [low, high] = [ids.next(), ids.next()];
        for (const end of index === 0 ? [] : [share, shares[share.parent % index]]) {
          end.low ^= low;
          end.high ^= high;
        }
      }
      const table = new TreeTable(seededRandom(seed));
      const slot = table.open();
      const completions = shares.sort((a, b) => a.turn - b.turn).map(({ low, high }) => table.fold(slot, low, high));
      expect(completions.indexOf(true)).toBe(shares.length - 1);
    }),
  );
});

test('a tree times out after its timeout and any grace, counted from its last touch, and within two sweeps', async () => {
  const [sweepMs, timeoutMs, graceMs] = [100, 1000, 500];
  await fc.assert(
    fc.property(fc.nat(999), fc.nat(999), fc.boolean(), (openedAt, touchedAfter, isGraced) => {
      const table = new TreeTable(() => 0);
      const slot = table.open();
      if (isGraced) table.grace(slot);
      let now = openedAt;
      for (; now % sweepMs !== 0 || table.sweep(now, timeoutMs, graceMs).length === 0; now++)
        if (now === openedAt + touchedAfter) table.touch(slot);
      const lateMs = now - (openedAt + touchedAfter + timeoutMs + (isGraced ? graceMs : 0));
      expect(lateMs).toBeGreaterThanOrEqual(0);
      expect(lateMs).toBeLessThanOrEqual(2 * sweepMs);
    }),
  );
});
