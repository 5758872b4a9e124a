import { Topology, value } from 'waterspout';
import { each, raise, sleep } from '../support/scenario.mjs';

const TEXT = { text: 'string' };
const topology = new Topology('functions', import.meta.url);

function serve(name, request, reply, execute, limits) {
  const input = topology.input(`${name} requests`, { output: request, ...limits });
  const definition = { output: reply, concurrency: 100 };
  topology.rpc(name, input, topology.bolt(name, each(input.shuffleGrouping(), execute, definition)));
}

async function answerAfter({ text }, out) {
  await sleep(Number(text));
  out.emit({ text });
}

const VALUES = { plain: { list: [1, null] }, map: new Map(), nan: [Number.NaN], date: new Date(0) };

serve('exclaim', TEXT, TEXT, ({ text }, out) => out.emit({ text: `${text}!` }));
serve('a/"b" ü', TEXT, TEXT, (tuple, out) => out.emit(tuple));
serve('fail', TEXT, TEXT, ({ text }) => raise(text));
serve('letters', TEXT, TEXT, ({ text }, out) => [...text].map((letter) => out.emit({ text: letter })));
serve('half', TEXT, TEXT, ({ text }, out) => out.emit({ text: text[0] }));
serve('wait', TEXT, TEXT, answerAfter, { maxSpoutPending: 100 });
serve('narrow', TEXT, TEXT, answerAfter, { maxSpoutPending: 1, maxQueued: 1 });
serve('add', { a: 'number', b: 'number?' }, { sum: 'number' }, ({ a, b }, out) => out.emit({ sum: a + b }));
serve('value', TEXT, { data: value() }, ({ text }, out) => out.emit({ data: VALUES[text] }));

export default topology;
