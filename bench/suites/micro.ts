import { type Case, OURS, subjectsNamed } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import type { AckTableParams } from '../subjects/micro/ack-table.js';
import type { ChooserParams } from '../subjects/micro/choosers.js';
import type { CodecParams } from '../subjects/micro/codecs.js';
import type { RingParams } from '../subjects/micro/ring.js';

const rated = (name: string, unit: string, subjects: Case['subjects']): Case => ({
  name,
  subjects,
  figures: { rate: { unit } },
});

function codecs(shape: string, characters: number, nested: CodecParams['nested'] = null): Case {
  const subjects = subjectsNamed([OURS, 'JSON', 'v8.serialize', 'msgpackr'], (subject) =>
    trial<CodecParams>('micro/codecs', { subject, characters, nested }),
  );
  return rated(`codec, there and back by 256, ${shape}`, 'tuples/s', subjects);
}

function choose(chooser: ChooserParams['chooser'], characters = 6) {
  return trial<ChooserParams>('micro/choosers', { chooser, characters });
}

function hashing(characters: number): Case {
  return rated(`hashing for fieldsGrouping, ${characters} characters`, 'keys/s', {
    [OURS]: choose('fields', characters),
    "Java's hashCode, in JavaScript": choose('javaHashCode', characters),
    'zlib.crc32': choose('crc32', characters),
  });
}

function ackTable(pending: number): Case {
  const subjects = subjectsNamed([OURS, 'Map'], (subject) =>
    trial<AckTableParams>('micro/ack-table', { subject, pending }),
  );
  return rated(`ack table, ${pending.toLocaleString('en')} pending`, 'trees/s', subjects);
}

function ring(recordsPerPublish: number): Case {
  return rated(`ring publish by ${recordsPerPublish}, and read`, 'records/s', {
    [OURS]: trial<RingParams>('micro/ring', { recordsPerPublish }),
  });
}

export const micro: Case[] = [
  ...[6, 36, 200].map((characters) => codecs(`${characters} characters and two numbers`, characters)),
  ...(['a nested value', 'a log record with optional keys', 'a polygon and its readings', 'a tree'] as const).map(
    (name) => codecs(name, 6, name),
  ),
  hashing(6),
  hashing(36),
  rated('choosing for shuffleGrouping', 'tuples/s', { [OURS]: choose('shuffle') }),
  rated('choosing for partialKeyGrouping, 6 characters', 'keys/s', { [OURS]: choose('partialKey') }),
  ackTable(1000),
  ackTable(100_000),
  ring(1),
  ring(64),
];
