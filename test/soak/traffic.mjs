// The host's side of the flow: it feeds the inputs at a steady pace, and keeps the ledgers.

import { cargoOf, isIntact } from './cargo.mjs';
import { Ledger } from './ledger.mjs';
import { ordersDue } from './orders.mjs';
import { ask, events, outputs, REPLIES, receipts, WEIGHT } from './topology.mjs';

const FEED_EVERY_MS = 25;
const EVENTS_PER_FEED = 3;
/** Past it, the host waits for a run that is stalled. */
const MOST_PENDING = 2000;

export class Traffic {
  ledgers = {
    orders: new Ledger({ name: 'orders', paths: Object.keys(outputs), weight: WEIGHT, namesPlays: true }),
    events: new Ledger({
      name: 'events',
      paths: Object.keys(outputs).filter((path) => path !== 'join'),
      weight: WEIGHT,
    }),
    questions: new Ledger({ name: 'questions', paths: [] }),
  };
  lostCalls = 0;
  #sent = { events: 0, questions: 0 };
  /** By key: the latest count from the bolt with `state`. */
  #counts = new Map();
  #feeder;

  constructor(app, startMs, fail) {
    Object.assign(this, { app, startMs, fail });
    const listen = (output, listener) =>
      app.subscribe(output, (tuple) => {
        try {
          listener(tuple);
        } catch (error) {
          fail(error);
        }
      });
    listen(receipts, ({ ackedBelow }) => this.ledgers.orders.ackBelow(ackedBelow));
    for (const [path, output] of Object.entries(outputs)) {
      listen(output, (tuple) => {
        for (const stub of tuple.stubs ?? [tuple]) this.ledgers[stub.source].arrive(path, stub);
        if (path === 'tally') this.#checkCount(tuple);
      });
    }
    this.#feeder = setInterval(() => this.#feed(), FEED_EVERY_MS);
  }

  /** Each ledger, with a number that none of its tuples has reached yet. */
  get fronts() {
    const fronts = { ...this.#sent, orders: ordersDue(this.startMs) };
    return Object.values(this.ledgers).map((ledger) => ({ ledger, front: fronts[ledger.name] }));
  }

  stop() {
    clearInterval(this.#feeder);
  }

  /** After the stop. It takes what the spout said as it closed. */
  audit({ emitted, ackedBelow }) {
    this.ledgers.orders.ackBelow(ackedBelow);
    for (const [name, count] of Object.entries({ ...this.#sent, orders: emitted })) this.ledgers[name].audit(count);
  }

  #feed() {
    // `done` has the cause of a run that has failed, and the audit finds any other tuple that was stopped.
    const fail = (error) => error.code === 'STOPPED' || this.fail(error);
    const hasRoom = (name) => this.#sent[name] - this.ledgers[name].ackedBelow < MOST_PENDING;
    for (let left = EVENTS_PER_FEED; left > 0 && hasRoom('events'); left--) this.#send(this.#sent.events++).catch(fail);
    if (hasRoom('questions')) this.#call(this.#sent.questions++).catch(fail);
  }

  async #send(n) {
    await this.app.send(events, cargoOf('events', n));
    this.ledgers.events.ack(n);
  }

  /** Calls have no `retry`, so a loss rejects them. */
  async #call(n) {
    const { questions } = this.ledgers;
    try {
      const replies = await this.app.call(ask, cargoOf('questions', n));
      const isRight = replies.every((reply, part) => reply.n === n && reply.part === part && isIntact(reply));
      if (!isRight || replies.length !== REPLIES) throw new Error(`Call ${n} got the wrong replies`);
    } catch (error) {
      if (!(error.failure?.kind === 'lost' && questions.isExposed(n))) throw error;
      this.lostCalls++;
    }
    questions.ack(n);
  }

  /** A count goes on through every rebalance. Only a loss can take some on their way here. */
  #checkCount({ source, n, key, count }) {
    const last = this.#counts.get(key) ?? 0;
    const isNext = count === last + 1 || (count > last && this.ledgers[source].isExposed(n));
    if (!isNext) throw new Error(`The count of key ${key} went from ${last} to ${count}, at tuple ${n} of ${source}`);
    this.#counts.set(key, count);
  }
}
