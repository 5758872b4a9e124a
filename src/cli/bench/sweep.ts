// From `--sweep NAME=A,B,C` to the settings that are run.

import { InvalidArgumentError, type Option } from 'commander';
import { suggest } from '../../base/nearest.js';

/** The values of the flags of `run`, as commander gives them. */
export type Flags = Readonly<Record<string, unknown>>;

export interface Sweep {
  /** As it was typed. */
  readonly name: string;
  /** The same for every spelling of the name. */
  readonly target: string;
  readonly values: readonly string[];
  apply(flags: Flags, value: string): Flags;
}

export interface Setting {
  /** One for each sweep. */
  readonly values: readonly string[];
  readonly flags: Flags;
}

const MAX_SETTINGS = 1000;
const KEYED = /^(parallelism|params?)\.(.+)$/s;
/** Leaves an option to the topology, or to our own default. */
const UNSET = 'default';

/** `flags` are those that can be swept. */
export function sweepParser(flags: readonly Option[]): (text: string, earlier?: readonly Sweep[]) => Sweep[] {
  return (text, earlier = []) => {
    const [, name, list] = /^([^=]+)=(.*)$/s.exec(text) ?? refuse('It needs a name and values, as in threads=1,2,4.');
    const values = list.split(',').map((value) => value.trim());
    if (values.includes('')) refuse('One of its values is empty.');
    if (new Set(values).size < values.length) refuse('It has a value twice. To repeat a setting, use --runs.');
    const sweep = { name, values, ...(keyedTarget(name) ?? flagTarget(name, flags)) };
    if (earlier.some(({ target }) => target === sweep.target)) refuse(`${name} is swept already.`);
    const sweeps = [...earlier, sweep];
    const count = sweeps.reduce((product, one) => product * one.values.length, 1);
    return count <= MAX_SETTINGS ? sweeps : refuse(`That makes ${count} settings, and the most is ${MAX_SETTINGS}.`);
  };
}

/** Every combination, laid over `flags`. The first sweep changes fastest. */
export function settingsOf(sweeps: readonly Sweep[], flags: Flags): Setting[] {
  return sweeps.reduce<Setting[]>(
    (settings, { values, apply }) =>
      values.flatMap((value) =>
        settings.map((setting) => ({ values: [...setting.values, value], flags: apply(setting.flags, value) })),
      ),
    [{ values: [], flags }],
  );
}

/** Such as `threads=2 wait=park`. */
export function labelOf(names: readonly string[], values: readonly string[]): string {
  return names.map((name, index) => `${name}=${values[index]}`).join(' ') || 'as given';
}

type Target = Pick<Sweep, 'target' | 'apply'>;

function keyedTarget(name: string): Target | undefined {
  const [, group, key] = KEYED.exec(name) ?? [];
  if (group === undefined) return undefined;
  const isTasks = group === 'parallelism';
  // Both kinds of param go to `--param`, which wins over `--params`.
  const flag = isTasks ? group : 'param';
  const parse = (text: string) => (group === 'param' ? text : isTasks && text === UNSET ? undefined : jsonOrText(text));
  return {
    target: `${flag}.${key}`,
    apply: (flags, value) => ({ ...flags, [flag]: { ...(flags[flag] as object), [key]: parse(value) } }),
  };
}

/** A flag's name and its option's are the same but for case and punctuation. */
function flagTarget(name: string, flags: readonly Option[]): Target {
  const plain = flags.filter((flag) => !KEYED.test(`${flag.name()}.key`));
  const lettersOf = (text: string) => text.replace(/[-.]/g, '').toLowerCase();
  const flag = plain.find((one) => lettersOf(one.name()) === lettersOf(name));
  if (!flag) {
    const names = [...plain.map((one) => one.name()), 'parallelism.COMPONENT', 'params.KEY'];
    refuse(`${JSON.stringify(name)} cannot be swept. ${suggest(name, names)}`);
  }
  const target = flag.attributeName();
  const parse = (text: string) => (text === UNSET ? undefined : (flag.parseArg?.(text, undefined) ?? text));
  return { target, apply: (given, value) => ({ ...given, [target]: parse(value) }) };
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function refuse(problem: string): never {
  throw new InvalidArgumentError(problem);
}
