import { connect } from 'node:net';

/** Sends `bytes` to a server of the fuzzer's own, and gives all that comes back. */
export function exchange(port: number, bytes: Buffer): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const socket = connect({ host: '127.0.0.1', port });
  socket.on('data', (chunk) => chunks.push(chunk)).on('error', () => {});
  socket.end(bytes);
  return new Promise((resolve) => socket.on('close', () => resolve(Buffer.concat(chunks))));
}
