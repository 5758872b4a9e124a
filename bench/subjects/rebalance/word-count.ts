// An acked word count that runs flat out until it is stopped, and the check of its counts.

import assert from 'node:assert/strict';
import { type App, type Change, type Options, start, Topology } from 'waterspout';
import { randomLetters, seededRandom } from '../shared/random.js';
import { Activity, type Spell } from './activity.js';

export interface WordCountParams {
  readonly distinctWords: number;
  /** Without it the last bolt only takes its words, and is restartable. */
  readonly keepsState: boolean;
}

const WORDS_PER_LINE = 10;
const SPOUT_TASKS = 2;

/** Between them, its lines have every word once. */
function linesOf({ distinctWords }: WordCountParams): (n: number) => string {
  const random = seededRandom(1);
  const stems = Array.from({ length: 1000 }, () => randomLetters(5, random));
  const lines = distinctWords / WORDS_PER_LINE;
  const made = new Array<string | undefined>(Math.min(lines, 1000));
  const make = (line: number) =>
    Array.from({ length: WORDS_PER_LINE }, (_, at) => {
      const word = line * WORDS_PER_LINE + at;
      return `${stems[word % 1000]}${Math.floor(word / 1000)}`;
    }).join(' ');
  if (lines > made.length) return (n) => make(n % lines);
  for (let line = 0; line < lines; line++) made[line] = make(line);
  return (n) => made[n % lines] as string;
}

export default function build(params: WordCountParams): Topology {
  const topology = new Topology('word-count', import.meta.url);
  const lineOf = linesOf(params);
  const text = topology.spout('text', {
    output: { line: 'string' },
    parallelism: SPOUT_TASKS,
    open(context) {
      const activity = new Activity();
      let sent = (context.restored as number | undefined) ?? 0;
      return {
        nextTuple(out) {
          activity.note();
          out.emit({ line: lineOf(sent * SPOUT_TASKS + context.taskIndex) }, sent++);
        },
        handOver: () => sent,
        close: () => context.log.info({ spells: activity.spells, index: context.taskIndex, sent }, 'closed'),
      };
    },
  });
  const words = topology.bolt('split', {
    inputs: [text.localOrShuffleGrouping()],
    output: { word: 'string' },
    parallelism: 'auto',
    restartable: true,
    open: () => ({
      execute({ line }, out) {
        for (const word of line.split(' ')) out.emit({ word });
      },
    }),
  });
  topology.bolt('count', {
    inputs: [words.fieldsGrouping('word')],
    parallelism: 'auto',
    restartable: !params.keepsState,
    open(context) {
      const counts = params.keepsState ? context.state<number, string>() : null;
      const activity = new Activity();
      return {
        execute({ word }) {
          activity.note();
          counts?.set(word, (counts.get(word) ?? 0) + 1);
        },
        finish: () => context.log.info({ counts: [...(counts ?? [])] }, 'finished'),
        close: () => context.log.info({ spells: activity.spells }, 'closed'),
      };
    },
  });
  return topology;
}

interface Note {
  readonly component?: string;
  readonly spells?: Spell[];
  readonly counts?: [string, number][];
  readonly index?: number;
  readonly sent?: number;
}

export class WordCount {
  app!: App;
  private readonly notes: Note[] = [];

  constructor(private readonly params: WordCountParams) {}

  async start(options: Options): Promise<this> {
    const { distinctWords, keepsState } = this.params;
    const params = { distinctWords, keepsState };
    const logger = {
      debug() {},
      info: (note: Note) => this.notes.push(note),
      warn: console.error,
      error: console.error,
    };
    this.app = await start(build(params), { ...options, params, logger });
    return this;
  }

  async words(): Promise<number> {
    return (await this.app.metrics()).components.count.executed;
  }

  /** Once it has stopped. */
  spellsOf(component: string): Spell[] {
    return this.notes.flatMap((note) => (note.component === component && note.spells) || []);
  }

  /** Throws unless every word that was sent has been counted once, and no tuple has failed. */
  async stop(): Promise<void> {
    await this.app.stop();
    const sent = new Array<number>(SPOUT_TASKS).fill(0);
    for (const { index, sent: count = 0 } of this.notes)
      if (index !== undefined) sent[index] = Math.max(sent[index], count);
    const lines = sent.reduce((sum, count) => sum + count);
    const { text, count } = (await this.app.metrics()).components;
    assert.deepEqual(
      [text.emitted, text.acked, text.failed, count.executed],
      [lines, lines, 0, lines * WORDS_PER_LINE],
    );
    if (this.params.keepsState) this.assertCounts(sent);
  }

  private assertCounts(sent: readonly number[]): void {
    const entries = this.notes.flatMap(({ counts }) => counts ?? []);
    const counts = new Map(entries);
    const lineOf = linesOf(this.params);
    const lines = this.params.distinctWords / WORDS_PER_LINE;
    assert.equal(counts.size, entries.length, 'Two tasks have counted one word');
    for (let line = 0; line < lines; line++) {
      const times = Math.ceil((sent[line % SPOUT_TASKS] * SPOUT_TASKS - line - 1 + (line % SPOUT_TASKS)) / lines);
      for (const word of lineOf(line).split(' ')) assert.equal(counts.get(word) ?? 0, Math.max(0, times), word);
    }
  }
}

/** Each changes some of the numbers of tasks, threads and workers. */
export function randomChanges(count: number, mostWorkers: number): Change[] {
  const random = seededRandom(count);
  const upTo = (most: number) => 1 + Math.floor(random() * most);
  return Array.from({ length: count }, () => ({
    parallelism: { count: upTo(6), ...(random() < 0.5 && { split: upTo(4) }) },
    ...(random() < 0.5 && { threads: upTo(2) }),
    ...(random() < 0.4 && { workers: upTo(mostWorkers + 1) - 1 }),
  }));
}
