// After each minute of a skewed stream of posts, prints the three commonest tags of the last three minutes.
// `partialKeyGrouping` splits a hot tag between two tasks, so their counts are partial and a second bolt adds them up.

import { Topology, value } from 'waterspout';
import { MINUTES, tagsOf } from './support/posts.js';

const TOP = 3;
const WINDOW_MINUTES = 3;

type Counts = Map<string, number>;

const topology = new Topology('top-n', import.meta.url);

const posts = topology.spout('posts', {
  output: { tag: 'string' },
  streams: { minuteEnds: { minute: 'int32' } },
  fixedParallelism: true,
  open() {
    let minute = 0;
    return {
      nextTuple(out) {
        for (const tag of tagsOf(minute)) out.emit({ tag }, minute);
        // Order is kept between two tasks, across streams, so this reaches each task after its share of the minute.
        out.to('minuteEnds').emit({ minute }, minute);
        if (++minute === MINUTES) out.end();
      },
    };
  },
});

const partials = topology.bolt('count', {
  inputs: [posts.partialKeyGrouping('tag').as('post'), posts.stream('minuteEnds').allGrouping().as('minuteEnd')],
  output: { minute: 'int32', counts: value<Counts>() },
  parallelism: 8,
  open() {
    let counts: Counts = new Map();
    return {
      execute({ from, tuple }, out) {
        if (from === 'post') {
          counts.set(tuple.tag, (counts.get(tuple.tag) ?? 0) + 1);
        } else {
          out.emit({ minute: tuple.minute, counts });
          counts = new Map();
        }
      },
    };
  },
});

topology.bolt('rank', {
  inputs: [partials.globalGrouping()],
  open(context) {
    const partsPerMinute = context.tasksOf('count').length;
    const partsByMinute = new Map<number, Counts[]>();
    const window: Counts[][] = [];
    return {
      execute({ minute, counts }) {
        const parts = partsByMinute.get(minute) ?? [];
        partsByMinute.set(minute, parts);
        if (parts.push(counts) < partsPerMinute) return;
        partsByMinute.delete(minute);
        if (window.push(parts) > WINDOW_MINUTES) window.shift();
        const ranking = commonest(window.flat()).map(([tag, count]) => `${tag} ${count}`);
        console.log(`minute ${minute}\t${ranking.join(', ')}`);
      },
    };
  },
});

function commonest(parts: readonly Counts[]): [string, number][] {
  const totals: Counts = new Map();
  for (const part of parts) for (const [tag, count] of part) totals.set(tag, (totals.get(tag) ?? 0) + count);
  return [...totals].sort(([tagA, a], [tagB, b]) => b - a || tagA.localeCompare(tagB)).slice(0, TOP);
}

export default topology;
