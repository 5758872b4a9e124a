import type { Context, Fields, Named, None, SourceOptions, Spout, SpoutDefinition, SpoutOut } from '../../index.js';
import { declareStreams } from './fields.js';
import { Keeper } from './keeper.js';
import {
  type ChildSettings,
  checkOption,
  type FieldsOf,
  type ShellFields,
  type ShellOptions,
  type ShellStreams,
  type StreamsOf,
  splitOptions,
} from './options.js';
import { Outlets } from './outlets.js';
import { SpoutSession, type Ticket } from './spout-session.js';

export interface ShellSpoutOptions<F extends ShellFields, S extends ShellStreams>
  extends ShellOptions<F, S>,
    SourceOptions {
  /** False is Storm with no ackers: nothing is tracked, and each message id is acked at once. Default true. */
  tracked?: boolean;
}

/** A spout whose tasks are child processes that speak Storm's multilang protocol. It never ends by itself. */
export function shellSpout<const F extends ShellFields = None, const S extends ShellStreams = None>(
  options: ShellSpoutOptions<F, S>,
): SpoutDefinition<FieldsOf<F>, StreamsOf<S>, unknown> {
  const { child, rest: others } = splitOptions('shellSpout', options);
  const { tracked = true, ...rest } = others;
  checkOption('shellSpout', typeof tracked === 'boolean', 'tracked', 'true or false', tracked);
  const definition: SpoutDefinition<Fields, Named, Ticket> = {
    ...rest,
    ...declareStreams('shellSpout', options.output, options.streams),
    open: (context, out) => open(child, tracked, context, out),
  };
  return definition as never;
}

async function open(
  settings: ChildSettings,
  isTracked: boolean,
  context: Context,
  out: SpoutOut<Fields, Named, Ticket>,
): Promise<Spout<Fields, Named, Ticket>> {
  const outlets = new Outlets(context);
  let isActive = false;
  const keeper = new Keeper(context, settings.restartable, () => {
    const session = new SpoutSession(settings, context, out, outlets, isTracked);
    void session.started.then(() => (isActive ? session.ask('activate') : undefined));
    return session;
  });
  await keeper.ready;
  return {
    nextTuple: () => keeper.session?.ask('next'),
    ack: ({ session, id }) => session.ask('ack', id),
    fail: ({ session, id }) => session.ask('fail', id),
    activate() {
      isActive = true;
      return keeper.session?.ask('activate');
    },
    deactivate() {
      isActive = false;
      return keeper.session?.deactivate();
    },
    close: () => keeper.close(),
  };
}
