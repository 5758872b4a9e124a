import { describe, expect, test } from 'vitest';
import { flatbuffer, value } from '../../src/codec/fields.js';
import { graphOf } from '../../src/topology/build-graph.js';
import { Topology } from '../../src/topology/topology.js';
import { refusal } from '../base/refusal.js';
import { graphWith, open, topologyWith } from './topologies.js';

const refuseGraph = (topology) => refusal('INVALID_TOPOLOGY', () => graphOf(topology));
// The topology is declared outside `refusal`, so a throw at declaration fails the test.
const refuse = (declare, spoutDefinition?) => refuseGraph(topologyWith(declare, spoutDefinition));

class Table {
  __init() {}
}

test.each([
  ['something else', {}, 'Expected a topology, made by new Topology(name, import.meta.url), but got {}'],
  ['nothing', undefined, 'but got undefined'],
  ['an empty name', new Topology('', import.meta.url), "must be a string that is not empty, but is ''"],
  ['no module', new Topology('t'), 'topology "t": its module must be a file URL or an absolute path, but is undefined'],
  ['a relative module', new Topology('t', './main.js'), 'import.meta.url as its second argument, or __filename'],
  ['a module that is no file', new Topology('t', new URL('node:fs')), "but is 'node:fs'"],
  ['no spout', new Topology('t', import.meta.url), 'topology "t" has no spout'],
])('refuses %s', (_, topology, words) => {
  expect(refuseGraph(topology)).toContain(words);
});

test.each([
  ['words', 'bolt "words" has the same id as an earlier spout. Rename one'],
  ['', "component 2 has ''"],
  [7, "The id of a bolt must be a string that is not empty, as in topology.bolt('words', { … })"],
])('refuses the id %j', (id, words) => {
  expect(refuse(({ words: source, bolt }) => bolt(id, [source.shuffleGrouping()]))).toContain(words);
});

describe('a definition', () => {
  test('must be an object', () => {
    expect(refuse(({ topology }) => topology.spout('bad', open))).toContain('spout "bad": its definition must be');
  });

  test.each([
    [{ open: undefined }, 'open must be a function that makes a task, such as () => ({ nextTuple(out) { … } })'],
    [{ open: undefined, opne: open }, 'unknown key "opne". Did you mean "open"?'],
    [{ output: undefined, outputs: {} }, 'Did you mean "output"?'],
    [{ tasks: 2 }, 'unknown key "tasks". Use one of "output", '],
    [{ paralellism: 2 }, 'Did you mean "parallelism"?'],
    [{ tickMs: 5 }, 'tickMs is for bolts only'],
    [{ inputs: [] }, 'inputs is for bolts only'],
    [{ output: ['word'] }, 'output must be a map of names to types'],
    [{ output: { word: 'text' } }, 'output: field "word" has the unknown type'],
    [{ streams: { late: 'string' } }, 'stream "late" must map names to types'],
    [{ streams: { default: {} } }, 'stream "default" has the name of the component\'s own stream'],
    [{ streams: { deadLetters: {} } }, 'stream "deadLetters" has the name of the stream that every spout has'],
    [{ parallelism: 0 }, "parallelism must be 'auto' or a whole number from 1 to 4096, but is 0"],
    [{ parallelism: 4097 }, 'but is 4097'],
    [{ isolated: 'yes' }, "isolated must be true or false, but is 'yes'"],
    [{ maxSpoutPending: 1.5 }, "maxSpoutPending must be 'auto' or a whole number from 1"],
    [{ retry: 3 }, 'retry must be an object such as { attempts: 3'],
    [{ retry: {} }, 'retry.attempts must be a whole number from 1, but is missing'],
    [{ retry: { attempts: 2, backoffMs: -1 } }, 'retry.backoffMs must be a finite number of milliseconds from 0'],
    [{ retry: { attempts: 2, backoff: 5 } }, 'retry has the unknown key "backoff". Did you mean "backoffMs"?'],
  ])('of a spout may not have %o', (definition, words) => {
    const message = refuse(() => {}, definition);
    expect(message).toMatch(/^spout "words": /);
    expect(message).toContain(words);
  });

  test.each([
    [{ inputs: [] }, 'has no inputs. Give it one'],
    [{ inputs: undefined }, 'has no inputs'],
    [{ inputs: undefined, input: [] }, 'Did you mean "inputs"?'],
    [{ inputs: 'words' }, 'inputs must be an array of subscriptions'],
    [{ open: undefined, execute() {} }, '"execute". It belongs in the object that open returns'],
    [{ open: undefined }, 'such as () => ({ execute(tuple, out) { … } }), but is missing'],
    [{ tickMS: 5 }, 'Did you mean "tickMs"?'],
    [{ retry: { attempts: 2 } }, 'retry is for spouts only'],
    [{ tickMs: 0 }, 'tickMs must be a finite number of milliseconds from 1'],
    [{ concurrency: Infinity }, 'concurrency must be a whole number from 1'],
    [{ batch: { maxSize: 0 } }, 'batch.maxSize must be'],
    [{ batch: { lingerMs: NaN } }, 'batch.lingerMs must be'],
    [{ batch: { size: 5 } }, 'Did you mean "maxSize"?'],
  ])('of a bolt may not have %o', (definition, words) => {
    const message = refuse(({ words: source, bolt }) => bolt('sink', [source.shuffleGrouping()], definition));
    expect(message).toMatch(/^bolt "sink"/);
    expect(message).toContain(words);
  });
});

describe('an input', () => {
  const spout = { output: { word: 'string', table: flatbuffer(Table) }, streams: { late: {} } };
  const stranger = new Topology('other', import.meta.url).spout('words', { open });

  test.each([
    [(words) => words, '"words" is given without a grouping'],
    [(words) => words.stream('late'), '"words" is given without a grouping'],
    [(words) => words.shuffleGrouping, 'but is a function that was not called'],
    [() => undefined, 'must be a subscription, such as words.shuffleGrouping(), but is undefined'],
    [() => stranger.shuffleGrouping(), 'spout "words" belongs to another topology'],
    [(words) => words.stream('lat').allGrouping(), 'spout "words" has no stream "lat". Did you mean "late"?'],
    [(words) => words.fieldsGrouping('wrod'), '"wrod", which is not a field of spout "words". Did you mean "word"?'],
    [(words) => words.stream('late').partialKeyGrouping('word'), 'not a field of stream "late" of spout "words"'],
    [(words) => words.fieldsGrouping(), 'fieldsGrouping names no field'],
    [(words) => words.fieldsGrouping(['word']), "takes each field's name as an argument of its own"],
    [(words) => words.fieldsGrouping('table'), 'cannot use the flatbuffer field "table" as a key'],
    [(words) => words.customGrouping('word'), 'customGrouping must be given a function'],
    [(words) => words.deadLetters.fieldsGrouping('word'), 'a dead letter has no key and no chosen task'],
    [(words) => words.deadLetters.directGrouping(), 'a dead letter has no key and no chosen task'],
    [(words) => words.shuffleGrouping().as(1), 'as() must be given a string'],
    [(words) => words.shuffleGrouping().as('a').as('b'), 'as() is called 2 times'],
  ])('may not be %s', (input, words) => {
    const message = refuse(
      ({ words: source, bolt }) => bolt('sink', [source.allGrouping()]).addInput(input(source)),
      spout,
    );
    expect(message).toMatch(/^bolt "sink", input 2/);
    expect(message).toContain(words);
  });
});

test('refuses direct and other subscribers on one stream', () => {
  const message = refuse(({ words, bolt }) => {
    bolt('any', [words.shuffleGrouping()]);
    bolt('picked', [words.directGrouping()]);
  });
  expect(message).toContain(
    'spout "words" goes to bolt "picked" by directGrouping and to bolt "any" by shuffleGrouping',
  );
});

test('refuses two direct inputs from one stream', () => {
  const message = refuse(({ words, bolt }) => bolt('sink', [words.directGrouping(), words.directGrouping().as('b')]));
  expect(message).toContain('bolt "sink" subscribes twice to spout "words" by directGrouping');
});

test('refuses a cycle that no spout feeds', () => {
  const message = refuse(({ bolt }) => {
    const ping = bolt('ping', []);
    ping.addInput(bolt('pong', [ping.shuffleGrouping()]).shuffleGrouping());
  });
  expect(message).toContain('bolt "ping" can get no tuples, since no spout leads to it');
});

describe('keys', () => {
  /** One input for each key, which is a list of types such as 'string int32'. */
  const joinOn =
    (keys, grouping = 'fieldsGrouping') =>
    ({ topology, bolt }) => {
      const inputs = keys.map((key, side) => {
        const fields = key.split(' ').map((type, index) => [`k${index}`, type === 'value' ? value() : type]);
        const output = Object.fromEntries(fields);
        return topology.spout(`side${side}`, { output, open })[grouping](...Object.keys(output));
      });
      bolt('join', inputs);
    };

  test.each([
    [['int32', 'number']],
    [['string?', 'string']],
    [['bytes', 'bytes?']],
    [['value', 'bigint']],
    [['string int32', 'value number?']],
  ])('%j mix', (keys) => {
    expect(graphWith(joinOn(keys)).edges).toHaveLength(2);
  });

  test.each([
    [['bigint', 'number']],
    [['string', 'bytes']],
    [['value', 'bytes']],
    [['string', 'string string']],
    [['string number', 'number string']],
    [['value', 'string', 'boolean']],
  ])('%j do not mix', (keys) => {
    expect(refuse(joinOn(keys))).toContain('their keys would never be equal');
  });

  test('that do not mix are shown', () => {
    expect(refuse(joinOn(['string?', 'int32']))).toContain(
      'bolt "join" groups spout "side0" by (k0: string?) and spout "side1" by (k0: int32)',
    );
  });

  test('need not mix in a partialKeyGrouping', () => {
    expect(graphWith(joinOn(['string', 'number'], 'partialKeyGrouping')).edges).toHaveLength(2);
  });
});
