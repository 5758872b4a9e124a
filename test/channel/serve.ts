import { onTestFinished } from 'vitest';
import { listen } from 'waterspout/channel';

/** A server on loopback for the length of one test. `reader(n)` is that of its nth connection, from 0. */
export async function serve(fields, options = {}) {
  const slots = [];
  const slot = (index) => (slots[index] ??= Promise.withResolvers());
  let accepted = 0;
  const server = await listen(fields, { ...options, port: 0 }, (reader) => slot(accepted++).resolve(reader));
  onTestFinished(() => server.close());
  return { ...server, reader: (index = 0) => slot(index).promise };
}
