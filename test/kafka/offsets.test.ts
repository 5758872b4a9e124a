import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignRanges, decodeAssignment, encodeAssignment } from '../../src/kafka/consumer/assignment.js';
import { Holdings } from '../../src/kafka/consumer/holdings.js';
import { OffsetTracker } from '../../src/kafka/consumer/offset-tracker.js';
import { range } from '../support/scenario.mjs';

const recordAt = (offset) => ({ offset, older: null, newer: null });
const steps = fc.array(fc.tuple(fc.constantFrom('send', 'send', 'ack', 'ack', 'skip'), fc.nat(1000)), {
  size: 'large',
});

test('the commit is the oldest unacked offset, or else the end, whatever the gaps and the order of acks', async () => {
  const property = fc.property(fc.nat(), steps, (start, steps) => {
    let position = start * 2 ** 12;
    const tracker = new OffsetTracker(position);
    const unacked = [];
    let last = position;
    const check = () => {
      expect(tracker.committable).toBe(unacked[0]?.offset ?? position);
      expect(tracker.committable).toBeGreaterThanOrEqual(last);
      expect(tracker.hasPending).toBe(unacked.length > 0);
      last = tracker.committable;
    };
    for (const [step, n] of steps) {
      if (step !== 'ack') position += n % 3;
      if (step === 'skip') tracker.skipTo(position);
      if (step === 'send') {
        unacked.push(recordAt(position++));
        tracker.sent(unacked.at(-1));
      }
      if (step === 'ack' && unacked.length > 0) tracker.ack(unacked.splice(n % unacked.length, 1)[0]);
      check();
    }
    while (unacked.length > 0) {
      tracker.ack(unacked.pop());
      check();
    }
  });
  await fc.assert(property, { seed: 25, numRuns: 100 });
});

test('an offset that is never acked does not make it remember those after it', () => {
  const tracker = new OffsetTracker(0);
  for (let offset = 0; offset < 100_000; offset++) {
    const record = recordAt(offset);
    tracker.sent(record);
    if (offset !== 7) tracker.ack(record);
  }
  expect(tracker.committable).toBe(7);
  expect([tracker.oldest, tracker.newest]).toEqual([recordAt(7), recordAt(7)]);
});

test('a partition that stays keeps its place, unless the group has moved on or back', () => {
  const adopt = (offset) => {
    const holdings = new Holdings();
    holdings.adopt([{ topic: 't', index: 0, offset: 10 }]);
    const [partition] = holdings.partitions;
    partition.fetchNextFrom(20);
    const lost = holdings.adopt([{ topic: 't', index: 0, offset }]);
    return [lost.includes(partition), holdings.partitions[0].fetchFrom];
  };
  expect([10, 20, 21, 9].map(adopt)).toEqual([
    [false, 20],
    [false, 20],
    [true, 21],
    [true, 9],
  ]);
});

test('the records of a partition that is lost are dropped, and free their room', () => {
  const holdings = new Holdings();
  holdings.adopt([{ topic: 't', index: 0, offset: 0 }]);
  holdings.receive(holdings.partitions[0], { batches: { length: 2 ** 30 } }, 5);
  expect(holdings.hasRoom).toBe(false);
  holdings.adopt([]);
  const emitted = [];
  while (holdings.takeTurn((partition) => emitted.push(partition)));
  expect([holdings.hasRoom, emitted]).toEqual([true, []]);
});

test('each partition goes to one member that reads its topic, evenly', async () => {
  const subscriptions = fc.array(fc.subarray(['a', 'b', 'c']), { minLength: 1, maxLength: 7 });
  const property = fc.property(
    subscriptions,
    fc.record({ a: fc.nat(20), b: fc.nat(20), c: fc.nat(2) }),
    (all, counts) => {
      const members = all.map((topics, n) => ({ memberId: `m${n}`, instanceId: null, topics }));
      const dealt = assignRanges(members, (topic) => counts[topic]);
      for (const { memberId, topics } of members) {
        const assignment = { shares: dealt.get(memberId), counts: topics.map((topic) => counts[topic]) };
        expect(assignment.shares.map(({ topic }) => topic).sort()).toEqual(topics);
        expect(decodeAssignment(encodeAssignment(assignment))).toEqual(assignment);
      }
      for (const topic of new Set(all.flat())) {
        const runs = [...dealt.values()].flat().flatMap((share) => (share.topic === topic ? [share.indexes] : []));
        const lengths = runs.map(({ length }) => length);
        expect(runs.flat()).toEqual(range(counts[topic]));
        expect(Math.max(...lengths) - Math.min(...lengths)).toBeLessThanOrEqual(1);
      }
    },
  );
  await fc.assert(property, { seed: 27 });
});
