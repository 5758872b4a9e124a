import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { node } from '../cli/processes.js';

async function launchExample() {
  const example = node(['--import', 'tsx', 'examples/fastify/main.ts'], { env: { ...process.env, PORT: '0' } });
  await example.untilPrinted('stdout', 'Server listening');
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)/.exec(example.printed.stdout);
  const get = async (path) => {
    const response = await fetch(url + path);
    return { status: response.status, ...(await response.json()) };
  };
  return { ...example, get, port: Number(port) };
}

/** Sends all in one write, so that the server has them at once however fast it works. Gives the statuses. */
async function burst(port, path, count) {
  const request = (connection) => `GET ${path} HTTP/1.1\r\nhost: localhost\r\nconnection: ${connection}\r\n\r\n`;
  const socket = connect(port, '127.0.0.1');
  socket.write(request('keep-alive').repeat(count - 1) + request('close'));
  return (await text(socket)).match(/(?<=HTTP\/1\.1 )\d+/g);
}

test('the Fastify example answers, sheds load with 503, and finishes its requests at a signal', async () => {
  const { child, ended, get, port } = await launchExample();
  expect(await get('/primes/1000')).toEqual({ status: 200, primes: 168 });
  expect(await get('/primes/-1')).toMatchObject({ status: 400 });

  // 256 are queued, and the threads have from 1 to 256, as their credit allows.
  expect((await burst(port, '/primes/1000', 600)).join(' ')).toMatch(/^(200 ){257,512}(503 ?){88,343}$/);

  const last = get('/primes/1000000');
  expect(await get('/health')).toEqual({ status: 200, ok: true });
  child.kill('SIGTERM');
  expect(await last).toEqual({ status: 200, primes: 78_498 });
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});
