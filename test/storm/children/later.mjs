// A bolt that doubles its inputs after a pause, many at once. With the argument `msgpack`, it speaks that.

import { createInterface } from 'node:readline';
import { pack, UnpackrStream } from 'msgpackr';

const isPacked = process.argv[2] === 'msgpack';
const send = (message) => process.stdout.write(isPacked ? pack(message) : `${JSON.stringify(message, null, 2)}\nend\n`);

function take(message) {
  if (message.pidDir) return send({ pid: process.pid });
  if (message.stream === '__heartbeat') return send({ command: 'sync' });
  setTimeout(() => {
    send({ command: 'emit', tuple: [Number(message.tuple[0]) * 2], anchors: [message.id], need_task_ids: false });
    send({ command: 'ack', id: message.id });
  }, 30);
}

if (isPacked) process.stdin.pipe(new UnpackrStream({ mapsAsObjects: true })).on('data', take);
else createInterface(process.stdin).on('line', (line) => line !== 'end' && take(JSON.parse(line)));
