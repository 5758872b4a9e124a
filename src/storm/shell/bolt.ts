import type { Bolt, BoltContext, BoltDefinition, BoltOut, Fields, Named, None, TickOut } from '../../index.js';
import { BoltSession, type BoltSettings } from './bolt-session.js';
import { declareStreams } from './fields.js';
import { inputReader } from './inputs.js';
import { Keeper } from './keeper.js';
import {
  checkOption,
  type FieldsOf,
  type ShellFields,
  type ShellOptions,
  type ShellStreams,
  type StreamsOf,
  splitOptions,
} from './options.js';
import { Outlets } from './outlets.js';

export interface ShellBoltOptions<F extends ShellFields, S extends ShellStreams> extends ShellOptions<F, S> {
  /** The child gets a tick tuple this often. */
  tickMs?: number;
  /** How many tuples the child may have neither acked nor failed. Past that the oldest fails. Default 1,000,000. */
  maxUnsettled?: number;
}

/** A bolt whose tasks are child processes that speak Storm's multilang protocol. Spread it beside its `inputs`. */
export function shellBolt<const F extends ShellFields = None, const S extends ShellStreams = None>(
  options: ShellBoltOptions<F, S>,
): BoltDefinition<unknown, FieldsOf<F>, StreamsOf<S>> {
  const { child, rest: others } = splitOptions('shellBolt', options);
  const { maxUnsettled = 1_000_000, ...rest } = others;
  checkOption(
    'shellBolt',
    Number.isInteger(maxUnsettled) && maxUnsettled > 0,
    'maxUnsettled',
    'a whole number from 1',
    maxUnsettled,
  );
  const tickSeconds = options.tickMs === undefined ? null : options.tickMs / 1000;
  const conf = tickSeconds === null ? child.conf : { 'topology.tick.tuple.freq.secs': tickSeconds, ...child.conf };
  const definition: BoltDefinition<unknown, Fields, Named> = {
    ...rest,
    ...declareStreams('shellBolt', options.output, options.streams),
    open: (context, out) => open({ ...child, conf, maxUnsettled }, tickSeconds, context, out),
  };
  return definition as never;
}

async function open(
  settings: BoltSettings,
  tickSeconds: number | null,
  context: BoltContext<unknown>,
  out: TickOut<Fields, Named>,
): Promise<Bolt<unknown, Fields, Named>> {
  const outlets = new Outlets(context);
  const valuesOf = inputReader(context);
  const keeper = new Keeper(context, settings.restartable, () => new BoltSession(settings, context, out, outlets));
  await keeper.ready;
  const execute = (tuple: unknown, input: BoltOut<Fields, Named>): unknown =>
    keeper.session === null
      ? keeper.ready.then(() => execute(tuple, input))
      : keeper.session.execute(valuesOf(tuple, input.source), input.hold());
  return {
    execute,
    ...(tickSeconds !== null && { tick: () => keeper.session?.tick(tickSeconds) }),
    close: () => keeper.close(),
  };
}
