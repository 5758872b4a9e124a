import type { BoltNode } from './graph.js';

interface Visit {
  readonly bolt: BoltNode;
  /** How many bolts the search had met before this one. */
  readonly order: number;
  /** The least `order` among the unstaged bolts that it is known to be fed by. */
  earliest: number;
  nextInput: number;
  staged: boolean;
}

/**
 * The bolts, upstream first, with each cycle as one stage. This is Tarjan's search for strongly connected components,
 * run against the edges so that a stage is complete only after all that feed it. It keeps its own stack, so a chain
 * can be of any length.
 */
export function stagesOf(bolts: readonly BoltNode[]): BoltNode[][] {
  const stages: BoltNode[][] = [];
  const visits = new Map<BoltNode, Visit>();
  const path: Visit[] = [];
  const unstaged: Visit[] = [];

  function enter(bolt: BoltNode): void {
    const visit = { bolt, order: visits.size, earliest: visits.size, nextInput: 0, staged: false };
    visits.set(bolt, visit);
    path.push(visit);
    unstaged.push(visit);
  }

  function followInput(visit: Visit): void {
    const sender = visit.bolt.inputs[visit.nextInput].stream.component;
    if (sender.kind === 'bolt') {
      const met = visits.get(sender);
      // The same input is followed again once the search is back from the sender.
      if (!met) return void enter(sender);
      if (!met.staged) visit.earliest = Math.min(visit.earliest, met.earliest);
    }
    visit.nextInput++;
  }

  function leave(visit: Visit): void {
    path.pop();
    if (visit.earliest < visit.order) return;
    const members = unstaged.splice(unstaged.lastIndexOf(visit));
    for (const member of members) member.staged = true;
    stages.push(members.map((member) => member.bolt).sort((one, other) => one.index - other.index));
  }

  for (const bolt of bolts) {
    if (!visits.has(bolt)) enter(bolt);
    for (let visit = path.at(-1); visit; visit = path.at(-1)) {
      if (visit.nextInput < visit.bolt.inputs.length) followInput(visit);
      else leave(visit);
    }
  }
  return stages;
}
