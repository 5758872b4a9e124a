import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Notice } from '../../src/ack/notice.js';
import { relayOwner, spoutOwner } from '../../src/ack/owners.js';
import { Relays } from '../../src/ack/relays.js';
import { newShare, UNTRACKED } from '../../src/ack/share.js';
import { Tracker } from '../../src/ack/tracker.js';
import { TreeTable } from '../../src/ack/tree-table.js';
import { seededRandom } from '../../src/testing/seeded-random.js';

const SPOUT = spoutOwner(1);
const maker = {};

/** One executor with one spout task, which notes in `heard` what becomes of each of its trees. */
function executorWith(trees) {
  const random = seededRandom(1);
  const tracker = new Tracker(
    { tasks: [{ id: 1, executor: 0 }], executors: [{}], staffed: [0] },
    { broadcast() {} },
    random,
  );
  const table = new TreeTable(random);
  const heard = Array.from({ length: trees }, () => []);
  const hear = (what, closes) => (slot) => {
    heard[slot].push(what);
    if (closes) table.close(slot);
  };
  const outcomes = { completed: hear('ack', true), failed: hear('fail', true) };
  tracker.register(SPOUT, {
    table,
    ...outcomes,
    touched: hear('touch'),
    parked: hear('park'),
    resumed: hear('resume'),
  });
  const roots = heard
    .map(() => table.open())
    .map((slot) => newShare(SPOUT, slot, table.generationOf(slot), 0, 0, false, null));
  return { tracker, relays: new Relays(relayOwner(0), tracker, random), heard, roots };
}

test('a tree is acked once all that is anchored to it is, and fails with the first of those to fail', async () => {
  const anyJoin = fc.array(fc.nat(), { minLength: 1, maxLength: 4 });
  const anyFate = fc.record({ pick: fc.nat(), fails: fc.nat(7).map((roll) => roll === 0) });
  const property = fc.property(fc.array(anyJoin), fc.iterator(anyFate, { minLength: Infinity }), (joins, fates) => {
    const { tracker, relays, heard, roots } = executorWith(4);
    const open = roots.map((share, tree) => ({ share, trees: [tree] }));
    for (const picks of joins) {
      const anchors = picks.map((pick) => open[pick % open.length]);
      const shares = anchors.map(({ share }) => share);
      open.push({ share: relays.join(shares, maker), trees: anchors.flatMap(({ trees }) => trees) });
    }
    const failed = new Set();
    while (open.length > 0) {
      const { pick, fails } = fates.next().value;
      const [{ share, trees }] = open.splice(pick % open.length, 1);
      if (fails) tracker.fail(share, {});
      tracker.release(share);
      for (const tree of fails ? trees : []) failed.add(tree);
      const isOpen = (tree) => open.some((tuple) => tuple.trees.includes(tree));
      expect(heard).toEqual(heard.map((_, tree) => (failed.has(tree) ? ['fail'] : isOpen(tree) ? [] : ['ack'])));
    }
    expect(relays.table.size).toBe(0);
  });
  await fc.assert(property, { seed: 3, numRuns: 500 });
});

test('anchors in one tree, or in none, need no relay', () => {
  const { relays, roots } = executorWith(1);
  expect(relays.join([roots[0], UNTRACKED, roots[0]], maker)).toBe(roots[0]);
  expect(relays.join([UNTRACKED, UNTRACKED], maker)).toBe(UNTRACKED);
});

test('every tree hears of a touch, and of the first park and the last resume', () => {
  const { tracker, relays, heard, roots } = executorWith(2);
  const joined = relays.join(roots, maker);
  for (const kind of ['park', 'park', 'touch', 'resume', 'resume']) tracker.tell(joined, Notice[kind], 2);
  expect(heard).toEqual(Array(2).fill(['park', 'touch', 'resume']));
});

test('a relay expires with the last of its trees', () => {
  const { tracker, relays, roots } = executorWith(2);
  const joined = relays.join(roots, maker);
  tracker.tell(joined, Notice.park, 2);
  const expiries = roots.map((root) => {
    relays.dropExpired((share) => share === root);
    return tracker.hasExpired(joined);
  });
  expect([expiries, relays.table.size]).toEqual([[false, true], 0]);
});

test.each(['ack', 'fail'])('a chain of joins that is longer than any stack passes on a park and its %s', (outcome) => {
  const { tracker, relays, heard, roots } = executorWith(30_000);
  const last = roots.reduce((sum, root) => {
    const joined = relays.join([sum, root], maker);
    for (const share of [sum, root]) tracker.release(share);
    return joined;
  });
  tracker.tell(last, Notice.park, 2);
  if (outcome === 'fail') tracker.fail(last, {});
  tracker.release(last);
  expect(new Set(heard.map(String))).toEqual(new Set([`park,resume,${outcome}`]));
});
