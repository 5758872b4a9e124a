import { testsOf } from '../support/placements.js';
import build from './shell.mjs';

export const { everywhere, onThreads } = testsOf(build);

/** What children have logged with `note`. */
export function noted(run, event, component?) {
  return run.notes
    .filter((note) => note.event.startsWith(`${event} `) && (component ?? note.component) === note.component)
    .map((note) => JSON.parse(note.event.slice(event.length)));
}

export const logged = (run, level) => run.notes.filter((note) => note.level === level);
