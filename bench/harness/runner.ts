import type { Case, Figure, Readings } from './case.js';

const DEFAULT_RUNS = 3;

export interface Summary {
  readonly median: number;
  readonly least: number;
  readonly most: number;
}

export interface Table extends Figure {
  readonly name: string;
  readonly bySubject: ReadonlyMap<string, Summary>;
}

export interface Result {
  readonly caseName: string;
  readonly note: string | undefined;
  readonly runs: number;
  readonly tables: readonly Table[];
}

export async function runCase(one: Case, runs = one.runs ?? DEFAULT_RUNS): Promise<Result> {
  const note = await one.prepare?.();
  if (one.warmUpRound) await runRound(one, 0);
  const rounds: Map<string, Readings>[] = [];
  while (rounds.length < runs) rounds.push(await runRound(one, rounds.length));
  const tables = Object.entries(one.figures).map(([name, figure]): Table => {
    const summaryOf = (subject: string) => summarize(rounds.map((round) => round.get(subject)?.[name] as number));
    const bySubject = new Map(Object.keys(one.subjects).map((subject) => [subject, summaryOf(subject)]));
    return { ...figure, name, bySubject };
  });
  return { caseName: one.name, note, runs, tables };
}

/** Every subject once. Each round starts one subject later, so that a drifting machine favours none. */
async function runRound({ subjects, figures }: Case, round: number): Promise<Map<string, Readings>> {
  const names = Object.keys(subjects);
  const bySubject = new Map<string, Readings>();
  for (const step of names.keys()) {
    const name = names[(round + step) % names.length];
    const readings = await subjects[name]().catch((cause) => {
      throw new Error(`"${name}" failed`, { cause });
    });
    const missing = Object.keys(figures).find((figure) => !Number.isFinite(readings[figure]));
    if (missing) throw new Error(`"${name}" gave no number for "${missing}"`);
    bySubject.set(name, readings);
  }
  return bySubject;
}

function summarize(values: readonly number[]): Summary {
  const sorted = values.toSorted((one, other) => one - other);
  const last = sorted.length - 1;
  return { median: (sorted[last >> 1] + sorted[(last + 1) >> 1]) / 2, least: sorted[0], most: sorted[last] };
}
