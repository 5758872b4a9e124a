import { amended } from '../../base/amended.js';
import { isRecord } from '../../base/is-record.js';
import type { Fields, Held, Named, Spout, SpoutContext, SpoutDefinition, SpoutOut, Subscription } from '../../index.js';
import { edgesOf } from '../description.js';
import type { Message } from '../wire/serializer.js';
import { STORM, type Stay } from './stay.js';
import { DEAD_LETTERS, nameOnStorm, type Tuple, UNKNOWN_TASKS } from './streams.js';

/** More fields in each stream, for what the bolt that stands for Storm could not otherwise tell. */
const ROUTING: Fields = { __task: 'int32?', __isUntracked: 'boolean?' };
const EMITS_PER_NEXT = 256;
/** In place of 'auto', which cannot see Storm's queues. */
const DEFAULT_PENDING = 1000;

type Out = SpoutOut<Fields, Named, unknown>;

/** Resolves when the spout has ended, and goes on answering Storm even then. */
export function stayAsSpout(stay: Stay): Promise<void> {
  const { link } = stay;
  const pending = new Map<unknown, Held>();
  const outcome = Promise.withResolvers<void>();
  let outbox: object[] = [];
  let room: PromiseWithResolvers<void> | null = null;
  let lastId = 0;

  stay.inner.bolt(STORM, {
    inputs: declareSpout(stay),
    open: () => ({
      execute(tuple: Tuple, out) {
        const { stream } = out.source;
        const id = tuple.__isUntracked ? undefined : `${++lastId}`;
        const own = stream === DEAD_LETTERS ? { ...tuple, tuple: withoutRouting(tuple.tuple) } : tuple;
        const values = stay.outlet(stream).valuesOf(own);
        if (id !== undefined) pending.set(id, out.hold());
        outbox.push({
          command: 'emit',
          id,
          stream: nameOnStorm(stream),
          task: tuple.__task ?? undefined,
          tuple: values,
          need_task_ids: false,
        });
        if (outbox.length < EMITS_PER_NEXT) return undefined;
        room = Promise.withResolvers<void>();
        return room.promise;
      },
    }),
  });

  function switchTo(command: 'activate' | 'deactivate'): void {
    if (stay.hasStarted) {
      // A spout that has ended has nothing to switch.
      stay
        .run()
        .then((app) => app[command]())
        .catch(() => {});
    } else if (command === 'activate') {
      const { maxSpoutPending = 'auto' } = stay.packaged.options;
      const options = { messageTimeoutMs: Infinity, maxSpoutPending: limitOf(maxSpoutPending) };
      stay
        .run(options)
        .then((app) => app.done)
        .then(outcome.resolve, outcome.reject);
    }
  }

  link.listen(({ command, id }: Message) => {
    if (command === 'next') {
      for (const emit of outbox) link.send(emit);
      outbox = [];
      room?.resolve();
    } else if (command === 'ack' || command === 'fail') {
      const held = pending.get(id);
      pending.delete(id);
      if (command === 'ack') held?.ack();
      else held?.fail('a bolt failed it on Storm, or it timed out');
    } else if (command === 'activate' || command === 'deactivate') switchTo(command);
    link.send({ command: 'sync' });
  });
  return outcome.promise;
}

function withoutRouting(record: unknown): unknown {
  if (!isRecord(record)) return record;
  return Object.fromEntries(Object.entries(record).filter(([name]) => !Object.hasOwn(ROUTING, name)));
}

function limitOf(maxSpoutPending: number | 'auto'): number {
  return maxSpoutPending === 'auto' ? DEFAULT_PENDING : maxSpoutPending;
}

function declareSpout(stay: Stay): Subscription<Tuple>[] {
  const { definition, described, packaged } = stay;
  const named = Object.entries(definition.streams ?? {});
  const ownLimit = described.kind === 'spout' ? described.maxSpoutPending : null;
  const changes: SpoutDefinition<Fields, Named> = {
    ...{ parallelism: 1, isolated: false, maxSpoutPending: ownLimit === null ? undefined : limitOf(ownLimit) },
    output: { ...definition.output, ...ROUTING },
    streams: Object.fromEntries(named.map(([name, fields]) => [name, { ...fields, ...ROUTING }])),
    open: (context, out) => openSpout(stay, context, out),
  };
  const spout = stay.inner.spout<Fields, Named>(stay.id, amended(definition, changes));
  const hasLetters = edgesOf(packaged.graph).some(
    ({ component, stream }) => component === stay.id && stream === DEAD_LETTERS,
  );
  const streams = [spout, ...named.map(([name]) => spout.stream(name)), ...(hasLetters ? [spout.deadLetters] : [])];
  return streams.map((stream) => stream.noneGrouping());
}

async function openSpout(stay: Stay, context: SpoutContext, inner: Out): Promise<Spout<Fields, Named, unknown>> {
  let hasWarned = false;
  const checkpoint = () => {
    if (!hasWarned) context.log.warn({}, 'Storm keeps no checkpoint: a task that replaces this one starts afresh');
    hasWarned = true;
  };
  const out = outOf(stay, inner);
  const opened = await stay.definition.open({ ...context, ...stay.place, checkpoint } as never, out as never);
  const spout = opened as Spout<Fields, Named, unknown>;
  return {
    nextTuple: spout.nextTuple && (() => spout.nextTuple?.(out)),
    ack: spout.ack?.bind(spout),
    fail: spout.fail && ((id, failure) => spout.fail?.(id, failure, out)),
    activate: spout.activate?.bind(spout),
    deactivate: spout.deactivate?.bind(spout),
    close: spout.close?.bind(spout),
  };
}

function outOf(stay: Stay, inner: Out): Out {
  const to = (stream: string) => {
    const emitter = inner.to(stream);
    const outlet = stay.outlet(stream);
    const send = (task: number | undefined, tuple: Tuple, id: unknown) => {
      outlet.checkTarget(task);
      const isPlain = task === undefined && id !== null;
      emitter.emit(
        (isPlain ? tuple : { ...outlet.pick(tuple), __task: task, __isUntracked: id === null }) as never,
        id,
      );
      return UNKNOWN_TASKS;
    };
    return {
      emit: (tuple: Tuple, id: unknown) => send(undefined, tuple, id),
      emitDirect: (task: number, tuple: Tuple, id: unknown) => void send(task ?? Number.NaN, tuple, id),
    };
  };
  return {
    ...to('default'),
    to,
    get full() {
      return inner.full;
    },
    ready: () => inner.ready(),
    reject: (record, id, reason) => inner.reject(record, id, reason),
    end: (error) => inner.end(error),
  };
}
