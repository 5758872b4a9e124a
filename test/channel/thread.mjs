import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { Channel, connect } from 'waterspout/channel';
import { collect, FIELDS, offerAll, sendAll, tuples } from './helpers.mjs';

const answer = (value) => parentPort.postMessage(value);
const hang = () => setInterval(() => {}, 1000);

const ROLES = {
  write: ({ handle, count, writer }) => sendAll(Channel.open(handle).writer(), tuples(count, writer)),

  async read({ handle, name }) {
    answer(await collect(Channel.open(handle).reader(name)));
  },

  /** Marks each tuple as handled, and counts those that its leaders had not marked. */
  async follow({ handle, name, own, leaders }) {
    let [count, early] = [0, 0];
    await Channel.open(handle)
      .reader(name)
      .forEach(({ id }) => {
        if (leaders.some((marks) => Atomics.load(marks, id) === 0)) early++;
        Atomics.store(own, id, 1);
        count++;
      });
    answer({ count, early });
  },

  async writeAndLeave({ handle, port, count, how }) {
    const writer = handle ? Channel.open(handle).writer() : await connect(FIELDS, { port });
    await offerAll(writer, tuples(count));
    writer.flush();
    answer('written');
    if (how === 'exit') process.exit(0);
    if (how === 'throw') throw new Error('The writer failed');
    if (how === 'terminate') hang();
  },

  holdReader({ handle }) {
    Channel.open(handle).reader();
    answer('open');
    hang();
  },

  async make({ count }) {
    const channel = new Channel(FIELDS, { writers: 2 });
    await sendAll(channel.writer(), tuples(count));
    answer(channel.handle);
  },

  async echo() {
    const [[there, back]] = await once(parentPort, 'message');
    const writer = Channel.open(back).writer();
    await Channel.open(there)
      .reader()
      .forEach((tuple) => void writer.offer(tuple));
    await writer.close();
  },
};

await ROLES[workerData.role](workerData);
