import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { unwrapFloats } from '../wire/numbers.js';
import type { Entry } from './entry.js';
import type { ComponentPlan, ModulePlan } from './plan.js';
import type { Settings } from './settings.js';
import { STAND_INS, type StandIn } from './stand-ins.js';
import { readWrapper, WRAPPERS } from './wrappers.js';

const LOADS = ['onHeapMemoryLoad', 'offHeapMemoryLoad', 'cpuLoad'];
const COMMON = ['id', 'constructorArgs', 'parallelism', 'numTasks', ...LOADS];

export interface Surroundings {
  readonly settings: Settings;
  /** The children's working folder. */
  readonly resources: string;
  warn(message: string): void;
}

export function readComponent(kind: 'spout' | 'bolt', entry: Entry, surroundings: Surroundings): ComponentPlan {
  const {
    made,
    settings,
    mostTasks = Infinity,
  } = entry.get('module').isGiven ? { ...surroundings, made: readModule(entry) } : readClass(kind, entry, surroundings);
  const loads = LOADS.filter((key) => entry.get(key).isGiven);
  if (loads.length > 0) surroundings.warn(entry.say(`has ${loads.join(', ')}, with no effect here`));
  const [numTasks, hint] = ['numTasks', 'parallelism']
    .map((key) => entry.get(key))
    .map((n) => (n.isGiven ? n.count(1) : undefined));
  const tasks = settings.tasks(numTasks, hint);
  return {
    id: entry.get('id').text(),
    made,
    parallelism: tasks && Math.min(tasks, mostTasks),
    maxSpoutPending: kind === 'spout' ? settings.maxSpoutPending() : undefined,
  };
}

function readModule(entry: Entry): ModulePlan {
  entry.having([...COMMON, 'module', 'export']);
  const args = entry.get('constructorArgs').list();
  return {
    kind: 'module',
    url: pathToFileURL(resolve(dirname(entry.file), entry.get('module').text())).href,
    export: entry.get('export').isGiven ? entry.get('export').text() : 'default',
    args: unwrapFloats(args.map(({ value }) => value)).values,
  };
}

function readClass(
  kind: 'spout' | 'bolt',
  entry: Entry,
  { settings: shared, resources }: Surroundings,
): { made: ComponentPlan['made']; settings: Settings; mostTasks?: number } {
  const className = entry.get('className').text();
  if (Object.hasOwn(STAND_INS, className) && STAND_INS[className as StandIn].kind === kind) {
    const args = entry.having([...COMMON, 'className']).get('constructorArgs');
    const [isDistributed, ...extra] = args.list();
    if (extra.length > 0 || (isDistributed && kind === 'bolt')) throw args.error(`do not fit ${className}`);
    const made = { kind: 'standIn', className: className as StandIn } as const;
    return { made, settings: shared, mostTasks: isDistributed?.flag() === false ? 1 : Infinity };
  }
  if (className !== WRAPPERS[kind]) {
    throw entry.error(
      `is the Java class ${className}, which is no ${kind} that Waterspout has. In place of its className, write ` +
        `"module: ./${kind}.ts" for a file that exports a ${kind}'s definition, or use ${WRAPPERS[kind]} to run a program`,
    );
  }
  const wrapper = readWrapper(entry.having([...COMMON, 'className', 'properties', 'configMethods']));
  const settings = shared.overlaidWith(wrapper.config);
  const { env, ...child } = settings.childOptions();
  const cwd = wrapper.changesFolder ? resources : process.cwd();
  return {
    settings,
    made: {
      kind: 'shell',
      child: { ...child, command: wrapper.command, cwd, env: { ...env, ...wrapper.env }, restartable: true },
      conf: settings.toJson(),
      streams: [...wrapper.streams],
      tickMs: kind === 'bolt' ? settings.tickMs() : undefined,
      tracked: kind === 'bolt' || settings.isTracked(),
    },
  };
}
