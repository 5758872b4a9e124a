// Seeded text with the statistics of prose: Zipf's law, short common words, sentences, and lines of any length.

import { randomLetters, seededRandom } from '../subjects/shared/random.js';

export interface ProseStyle {
  readonly vocabulary: number;
  /** Capitals, punctuation and a little that is not ASCII. They turn one word into several distinct ones. */
  readonly ornate: boolean;
}

const ACCENTED_SHARE = 0.004;
/** Each mark, and the share of words that it follows. */
const MARKS = Object.entries({ ',': 0.06, '.': 0.045, '?': 0.003, ';': 0.003, '’s': 0.002, '.”': 0.001 });
const ENDS_SENTENCE = /[.?”]$/;

export class Prose {
  /** Of every word written so far. They are counted as they are made, so this owes nothing to any splitting. */
  readonly counts = new Map<string, number>();
  private readonly random = seededRandom(1);
  private readonly words: string[];
  private startsSentence = true;

  constructor(private readonly style: ProseStyle) {
    const words = new Set<string>();
    while (words.size < style.vocabulary) words.add(this.coin(words.size + 1));
    this.words = [...words];
  }

  /** Mostly wrapped text, with some blank lines and some whole paragraphs. */
  nextLine(): string {
    const kind = this.random();
    if (kind < 0.1) return '\n';
    const length = 1 + Math.floor(this.random() * (kind < 0.97 ? 20 : 150));
    return `${Array.from({ length }, () => this.nextWord()).join(' ')}\n`;
  }

  private coin(rank: number): string {
    const { random } = this;
    const word = randomLetters(Math.round(1 + Math.log10(rank) * (0.6 + random() * 1.2) + random() * 2), random);
    return this.style.ornate && rank > 100 && random() < ACCENTED_SHARE ? `${word}é` : word;
  }

  nextWord(): string {
    // A rank whose logarithm is uniform has a chance of about 1 / rank.
    const rank = Math.floor((this.words.length + 1) ** this.random());
    const word = this.style.ornate ? this.adorn(this.words[rank - 1]) : this.words[rank - 1];
    this.counts.set(word, (this.counts.get(word) ?? 0) + 1);
    return word;
  }

  private adorn(word: string): string {
    const cased = this.startsSentence ? word[0].toUpperCase() + word.slice(1) : word;
    const mark = this.nextMark();
    this.startsSentence = ENDS_SENTENCE.test(mark);
    return cased + mark;
  }

  private nextMark(): string {
    let draw = this.random();
    for (const [mark, share] of MARKS) {
      draw -= share;
      if (draw < 0) return mark;
    }
    return '';
  }
}
