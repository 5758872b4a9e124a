// What a suite declares. A suite is an array of cases.

/** Our subject in every case. */
export const OURS = 'waterspout';

/** The bars are for two cores, so a larger machine runs the same placements. */
export const THREADS = 2;

/** What one run of a subject measured, by the name of the figure. */
export type Readings = Readonly<Record<string, number>>;

/** Runs once, in a fresh process. It rejects if the answer is wrong. */
export type Subject = () => Promise<Readings>;

/** A median, or a ratio of medians, to print under the table. With a limit, it is a bar. */
export interface Comparison {
  /** Default: ours. */
  readonly subject?: string;
  /** The median is divided by the best of theirs: the highest, or with `atMost` the lowest. */
  readonly over?: readonly string[];
  /** In place of `over`: this subject's median is taken from it. */
  readonly minus?: string;
  readonly atLeast?: number;
  readonly atMost?: number;
}

export interface Figure {
  readonly unit: string;
  readonly comparisons?: readonly Comparison[];
}

export interface Case {
  readonly name: string;
  /** Runs before any subject. It may return a line that says what they are given. */
  readonly prepare?: () => Promise<string> | string;
  readonly subjects: Readonly<Record<string, Subject>>;
  /** The first goes by the case's name, and the others add their own to it. */
  readonly figures: Readonly<Record<string, Figure>>;
  /** Default 3. */
  readonly runs?: number;
  /** Discards a first round, for subjects that are timed whole and so cannot warm themselves up. */
  readonly warmUpRound?: boolean;
}

/** The case with only some of its subjects, and the comparisons that need no others. */
export function withSubjects(one: Case, isWanted: (subject: string) => boolean): Case {
  const isPossible = ({ subject = OURS, over = [], minus = subject }: Comparison) =>
    [subject, minus, ...over].every(isWanted);
  const figures = Object.entries(one.figures).map(([name, figure]) => [
    name,
    { ...figure, comparisons: figure.comparisons?.filter(isPossible) },
  ]);
  const subjects = Object.entries(one.subjects).filter(([name]) => isWanted(name));
  return { ...one, subjects: Object.fromEntries(subjects), figures: Object.fromEntries(figures) };
}

/** A subject for each name. */
export function subjectsNamed<const Name extends string>(
  names: readonly Name[],
  subjectOf: (name: Name) => Subject,
): Record<string, Subject> {
  return Object.fromEntries(names.map((name) => [name, subjectOf(name)]));
}
