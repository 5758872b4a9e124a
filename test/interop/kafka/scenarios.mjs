import { tracingChannel } from 'node:diagnostics_channel';
import { readdirSync } from 'node:fs';
import { kafkaBolt, kafkaSpout } from 'waterspout/kafka';
import {
  blockUntil,
  bolt,
  each,
  isFirstTime,
  isOpen,
  note,
  numbers,
  opened,
  raise,
  scenarios,
  sleep,
} from '../../support/scenario.mjs';

const [PRODUCE, OFFSET_COMMIT] = [0, 8];

export default scenarios(import.meta.url, {
  /** Notes all that it gets. What it `holds` is acked at the gate "release", and what it `blocks` on is its thread. */
  reading(topology, { spout, holds, failsOnceBelow = 0, acksLate, blocks, letters, cutsCommit, tokenTakesMs }) {
    const source = topology.spout('source', tokenTakesMs ? withSlowToken(spout, tokenTakesMs) : kafkaSpout(spout));
    const isHeld = ({ partition, offset }) => holds === 'all' || holds === `${partition}@${offset}`;
    const open = (context) => {
      const failed = new Set();
      if (cutsCommit) loseLastCommit(context);
      return {
        executeBatch(tuples, outOf) {
          note(context, 'got', tuples.map(portable));
          if (blocks) blockUntil(context, 'release');
          const released = tuples.some(isHeld) && opened(context, 'release');
          tuples.forEach((tuple, index) => {
            const input = outOf(index).hold();
            const place = `${tuple.partition}@${tuple.offset}`;
            if (Number(String(tuple.value)) < failsOnceBelow && !failed.has(place)) {
              failed.add(place);
              input.fail('once');
            } else if (isHeld(tuple)) released.then(() => input.ack());
            else if (acksLate) sleep((tuple.offset * 7919) % 50).then(() => input.ack());
            else input.ack();
          });
        },
      };
    };
    topology.bolt('work', bolt(source.shuffleGrouping(), open));
    const store = ({ tuple, failure }, _out, context) => note(context, 'letter', { tuple: portable(tuple), failure });
    if (letters) topology.bolt('store', each(source.deadLetters.shuffleGrouping(), store));
  },

  /** Writes `records`, or else `count` numbered ones. From `pauseAt` on, it waits for the gate "more". */
  writing(topology, { bolt, records, count = records.length, padding = 0, keys = 100, pauseAt, cuts, ...rest }) {
    const { parallelism, isUntracked } = rest;
    const send = (out, n) => out.emit({ n, key: n % keys }, isUntracked ? null : n);
    const recordOf = (n) => records?.[n] ?? { key: `k${n % keys}`, value: `${n}`.padEnd(padding) };
    const emit = async (out, n, context) => {
      await opened(context, 'more');
      send(out, n);
    };
    const source = topology.spout(
      'source',
      numbers(count, {
        output: { n: 'number', key: 'number' },
        emit: (out, n, context) => (n === pauseAt ? emit(out, n, context) : send(out, n)),
        methods(context) {
          if (cuts) loseAnswers(context, cuts);
          return { fail: (id, { message }) => note(context, 'fail', { id, message }) };
        },
      }),
    );
    const parts = ['key', 'value', 'headers', 'timestamp', 'partition'].map((part) => [
      part,
      ({ n }) => recordOf(n)[part],
    ]);
    const topic = bolt.topic ?? (({ n }) => recordOf(n).topic);
    const inputs = [source.fieldsGrouping('key')];
    topology.bolt('write', kafkaBolt({ ...bolt, ...Object.fromEntries(parts), topic, inputs, parallelism }));
  },

  /** Two spouts and a bolt, each on a thread that dies now and then, until the gate "enough". */
  dying(topology, { brokers, topic, lifeMs }) {
    const mortal = (definition) => ({
      ...definition,
      async open(context, out) {
        const task = await definition.open(context, out);
        note(context, 'open', { bytes: process.memoryUsage.rss(), files: readdirSync('/dev/fd').length });
        const mayDie = watchProgress(context, task);
        setInterval(() => !isOpen(context, 'enough') && mayDie() && raise('time to die'), lifeMs).unref();
        return task;
      },
    });
    const retry = { attempts: 1000, backoffMs: 1 };
    const spout = { brokers, topics: topic, group: topic, commitMs: 20, retry, maxSpoutPending: 200, parallelism: 2 };
    const source = topology.spout('source', mortal(kafkaSpout({ ...spout, sessionTimeoutMs: 6000 })));
    const copy = { brokers, topic: `${topic}-copy`, key: ({ key }) => key, value: ({ value }) => value };
    topology.bolt('write', mortal(kafkaBolt({ ...copy, inputs: [source.shuffleGrouping()] })));
  },
});

/** Ten lives in a row with no ack would end the run, so every sixth lasts until it has had one. Gives whether it may end. */
function watchProgress(context, task) {
  const claimNext = (name) => {
    let number = 1;
    while (!isFirstTime(context, `${name}-${number}`)) number++;
    return number;
  };
  const isPatient = claimNext(`life-of-${context.taskId}`) % 6 === 0;
  if (context.component === 'write') {
    // A spout's ack shows that the bolt has acked.
    const mark = claimNext('ack');
    return () => !isPatient || isOpen(context, `ack-${mark + 1}`);
  }
  const { ack } = task;
  let hasAcked = false;
  task.ack = (id) => {
    if (!hasAcked) claimNext('ack');
    hasAcked = true;
    return ack.call(task, id);
  };
  return () => !isPatient || hasAcked;
}

/** A spout whose token comes from a function. */
function withSlowToken(options, durationMs) {
  const open = (context, out) => {
    const token = () => {
      note(context, 'login');
      return sleep(durationMs).then(() => options.sasl.token);
    };
    return kafkaSpout({ ...options, sasl: { ...options.sasl, token } }).open(context, out);
  };
  return { ...kafkaSpout(options), open };
}

/** Bytes become Latin-1 text, as in the Java client's reports. */
function portable(tuple) {
  const text = (data) => (Buffer.isBuffer(data) ? data.toString('latin1') : data);
  const headers = tuple.headers.map(([name, data]) => [name, text(data)]);
  return { ...tuple, key: text(tuple.key), value: text(tuple.value), headers };
}

/** Cuts the connection in place of the answer to a write: every third, or all until the gate "more". */
function loseAnswers(context, which) {
  let writes = 0;
  const end = ({ apiKey, connection }) => {
    if (apiKey !== PRODUCE || !(which === 'some' ? ++writes % 3 === 0 : !isOpen(context, 'more'))) return;
    note(context, 'cut');
    connection.socket.removeAllListeners('data').once('data', () => connection.socket.destroy());
  };
  const requests = tracingChannel('plt:kafka:connections:api').end;
  requests.subscribe(end);
  context.signal.addEventListener('abort', () => requests.unsubscribe(end));
}

/** Cuts the connection in place of the first commit that is sent once the run is closing. */
function loseLastCommit(context) {
  const requests = tracingChannel('plt:kafka:connections:api').start;
  const start = ({ apiKey, connection }) => {
    if (apiKey !== OFFSET_COMMIT || !isOpen(context, 'closing')) return;
    requests.unsubscribe(start);
    connection.socket.destroy();
  };
  requests.subscribe(start);
}
