import { amount, bytes, percent } from '../../base/amounts.js';
import type { ComponentActivity } from '../activity.js';
import { sumOf } from '../figures.js';
import type { Rule } from '../finding.js';
import { componentNamed, isSaturated, quoted } from './common.js';

/** About what the two ends spend on a tuple that crosses the network, and on each of its bytes. */
const TUPLE_SECONDS = 200e-9;
const BYTE_SECONDS = 1.5e-9;

const workersOf = ({ tasks }: ComponentActivity) => new Set(tasks.map(({ worker }) => worker));

/** A shuffle sends tuples to other workers, at a cost that counts beside the real work, and has no need to. */
export const remoteShuffle: Rule = (activity) =>
  activity.edges
    .filter(({ grouping, rate }) => grouping === 'shuffle' && rate > 0)
    .flatMap((edge) => {
      const [sender, bolt] = [edge.from, edge.to].map((id) => componentNamed(activity, id));
      const [sending, receiving] = [sender, bolt].map(workersOf);
      if (![...sending].every((worker) => receiving.has(worker))) return [];

      const awayFrom = (worker: number) =>
        bolt.tasks.filter((task) => task.worker !== worker).length / bolt.tasks.length;
      const crossing =
        sumOf(sender.tasks, ({ worker, rates }) => awayFrom(worker) * rates.emitted) / sender.rates.emitted;
      const tuples = edge.rate * crossing;
      const byteRate = (tuples * bolt.rates.frameBytes) / bolt.rates.frameTuples;
      const cores = tuples * TUPLE_SECONDS + byteRate * BYTE_SECONDS;
      const threads = new Set([...sender.tasks, ...bolt.tasks].map(({ thread }) => activity.threads[thread]));
      const share = cores / sumOf([...threads], ({ work }) => work);
      // Where a worker has no sender, only the shuffle keeps it in use.
      const needsAll =
        sending.size < receiving.size &&
        bolt.tasks.some((task) => !sending.has(task.worker) && isSaturated(activity, task));
      if (!(cores >= 0.02 && share >= 0.1) || needsAll) return [];
      return {
        kind: 'remote-shuffle',
        component: bolt.id,
        evidence:
          `The shuffle from ${quoted(sender.id)} to ${quoted(bolt.id)} sends ${percent(crossing)} of its tuples to other workers: ` +
          `${amount(tuples)} and ${bytes(byteRate)} a second. Each sender's own worker has a task that could take them.`,
        advice: 'Use localOrShuffleGrouping() for that input.',
        cost: Math.min(0.8, share),
      };
    });
