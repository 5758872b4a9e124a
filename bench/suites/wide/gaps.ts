// Every subject of the suite has a baseline and an aim. This keeps their readings, and ranks them by the distance.

import { type Case, OURS, type Subject, subjectsNamed } from '../../harness/case.js';

export interface Contest {
  readonly name: string;
  readonly unit: string;
  readonly prepare?: Case['prepare'];
  /** Each gives a `rate`. */
  readonly subjects: Readonly<Record<string, Subject>>;
  readonly baseline: string;
  /** The share of the baseline's rate that the others should reach. */
  readonly aim: number;
  /** The subjects for which the aim is a bar. */
  readonly barred?: readonly string[];
}

const SHOWN = 30;

export class Gaps {
  /** The best rate of each subject over the runs. */
  private readonly rates = new Map<Contest, Map<string, number>>();

  caseOf(contest: Contest): Case {
    const { name, unit, prepare, subjects, baseline, aim, barred = [] } = contest;
    const rates = new Map<string, number>();
    this.rates.set(contest, rates);
    const comparisons = barred.map((subject) => ({ subject, over: [baseline], atLeast: aim }));
    return {
      name,
      prepare,
      runs: 1,
      subjects: subjectsNamed(Object.keys(subjects), (subject) => async () => {
        const readings = await subjects[subject]();
        rates.set(subject, Math.max(readings.rate, rates.get(subject) ?? 0));
        return readings;
      }),
      figures: { rate: { unit, comparisons } },
    };
  }

  /** A case that measures nothing, and must come last. Its name holds the others' prefixes, so `--case` keeps it. */
  ranking(): Case {
    const kinds = new Set([...this.rates.keys()].map(({ name }) => name.split(':')[0]));
    return { name: `the gaps in ${[...kinds].join(', ')}`, prepare: () => this.rank(), subjects: {}, figures: {} };
  }

  private rank(): string {
    const gaps = [...this.rates].flatMap(([{ name, baseline, aim }, rates]) =>
      [...rates].flatMap(([subject, rate]) => {
        const ratio = rate / (rates.get(baseline) ?? Number.NaN);
        const against = baseline === OURS ? 'the plain chain' : baseline;
        const text = `${name}, ${subject}: ${ratio.toFixed(2)}x ${against}, and the aim is ${aim}x`;
        return subject !== baseline && ratio < aim ? [{ gap: aim / ratio, text }] : [];
      }),
    );
    const lines = gaps
      .sort((one, other) => other.gap - one.gap)
      .slice(0, SHOWN)
      .map(({ gap, text }) => `${gap.toFixed(1).padStart(6)}x short   ${text}`);
    return [`${gaps.length} subjects fall short of their aim, by their best run. The worst:`, ...lines].join('\n  ');
  }
}
