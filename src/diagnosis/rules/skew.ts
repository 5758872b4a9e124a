import { percent } from '../../base/amounts.js';
import type { Activity, ComponentActivity, TaskActivity } from '../activity.js';
import { sumOf, topOf } from '../figures.js';
import type { Rule } from '../finding.js';
import { boltsOf, inputsOf, isShortOfCalls, isShortOfCpu, quoted, taskName } from './common.js';

/** The groupings in which the data picks the task. */
const BY_DATA = new Set(['fields', 'partialKey', 'direct', 'custom']);

const hottestOf = ({ tasks }: ComponentActivity) => topOf(tasks, ({ rates }) => rates.executed);

/** One task gets at least twice as many tuples as the others do on average, by the choice of the data. */
export function isSkewed(activity: Activity, bolt: ComponentActivity): boolean {
  const { executed } = hottestOf(bolt).rates;
  const others = (bolt.rates.executed - executed) / (bolt.tasks.length - 1);
  return (
    bolt.tasks.length > 1 &&
    executed >= 2 * others &&
    inputsOf(activity, bolt).some(({ grouping }) => BY_DATA.has(grouping))
  );
}

/** Skew costs nothing until the task that gets the most cannot keep up. */
export const skew: Rule = (activity) =>
  boltsOf(activity).flatMap((bolt) => {
    const task = hottestOf(bolt);
    const hasNoCpu = isShortOfCpu(activity, task) && activity.machines.some(({ spareCores }) => spareCores >= 0.3);
    if (!isSkewed(activity, bolt) || !(hasNoCpu || isShortOfCalls(task))) return [];
    const share = task.rates.executed / bolt.rates.executed;
    const even = 1 / bolt.tasks.length;
    const keys = task.hotKeys
      .filter((key) => key.share >= 0.05)
      .map((key) => `${quoted(key.key)} (${percent(key.share * share)})`);
    return {
      kind: 'skew',
      component: bolt.id,
      evidence:
        `${taskName(bolt, task)} gets ${percent(share)} of the tuples, where ${percent(even)} would be even, and cannot keep up.` +
        (keys.length > 0 ? ` Its hottest keys: ${keys.join(', ')}.` : ''),
      advice: adviceFor(activity, bolt, task),
      cost: 1 - even / share,
    };
  });

function adviceFor(activity: Activity, bolt: ComponentActivity, task: TaskActivity): string {
  const edges = inputsOf(activity, bolt).filter(({ grouping }) => BY_DATA.has(grouping));
  const { grouping, fields } = topOf(edges, ({ rate }) => rate);
  if (fields.length === 0)
    return `Make the ${grouping === 'direct' ? 'sender' : 'customGrouping'} pick its tasks evenly.`;
  if (grouping === 'partialKey' || sumOf(task.hotKeys, ({ share }) => share) < 0.25)
    return 'Group by a key with more values, such as this one and a second field, and merge the parts in a bolt after it.';
  return (
    `Use partialKeyGrouping(${fields.map(quoted).join(', ')}), which gives each key two tasks, ` +
    'and merge their partial results in a bolt after it.'
  );
}
