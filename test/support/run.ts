import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { start } from 'waterspout';

const POLL_MS = 5;
const PATIENCE_MS = 20_000;
const STILL_POLLS = 20;

/** For a test in which some trees must time out, while others must outlast a busy machine's delays. */
export const TIMEOUT_MS = 1200;

/** One run of a scenario, and all that its tasks have noted. */
export class Run {
  /** In order of arrival, which is the true order for any one task: `{ level, event, component, task, value }`. */
  notes = [];
  folder = mkdtempSync(join(tmpdir(), 'waterspout-'));
  app;
  error;
  #build;
  #options;
  #ending = 'is still going';

  constructor(build, scenario, options) {
    const noteAt = (level) => [level, (fields, event) => this.notes.push({ level, event, ...fields })];
    const logger = Object.fromEntries(['debug', 'info', 'warn', 'error'].map(noteAt));
    this.#build = build;
    this.#options = { logger, ...options, params: { ...options.params, scenario, folder: this.folder } };
  }

  async start() {
    this.app = await start(this.#build(this.#options.params), this.#options);
    this.app.done.then(
      () => (this.#ending = 'has ended'),
      (error) => (this.#ending = `has failed: ${error.message}`),
    );
    return this;
  }

  notesOf(event, component) {
    return this.notes.filter((note) => note.event === event && (component ?? note.component) === note.component);
  }

  values(event, component) {
    return this.notesOf(event, component).map(({ value }) => value);
  }

  /** A list of values for each task that noted any, in the order of the tasks. */
  valuesByTask(event, component) {
    const notes = this.notesOf(event, component);
    const tasks = sorted(new Set(notes.map(({ task }) => task)));
    return tasks.map((id) => notes.filter(({ task }) => task === id).map(({ value }) => value));
  }

  /** The names of a component's events, in order. */
  story(component) {
    return this.notes.filter((note) => note.component === component).map(({ event }) => event);
  }

  get warnings() {
    return this.notes.filter(({ level }) => level === 'warn').map(({ event }) => event);
  }

  async counts(component) {
    return (await this.app.metrics()).components[component];
  }

  open(gate) {
    writeFileSync(join(this.folder, gate), '');
  }

  noted(event, count = 1) {
    return this.until(() => this.notesOf(event).length >= count, `${count} of "${event}"`);
  }

  executed(component, count) {
    return this.until(async () => (await this.counts(component)).executed === count, `${count} in "${component}"`);
  }

  async until(condition, what = String(condition)) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const isLastChance = this.#ending !== 'is still going' || Date.now() > deadline;
      if (await condition()) return;
      if (isLastChance) throw new Error(`Waited in vain for ${what}. The run ${this.#ending}`);
      await sleep(POLL_MS);
    }
  }

  /** One of a component's counters, once it has risen and then stopped. A busy machine can only make it too low. */
  async plateau(component, counter) {
    let [latest, stillFor] = [0, 0];
    await this.until(async () => {
      const now = (await this.counts(component))[counter];
      [latest, stillFor] = [now, now > 0 && now === latest ? stillFor + 1 : 0];
      return stillFor === STILL_POLLS;
    }, `${counter} of "${component}" to stand still`);
    return latest;
  }

  async dispose() {
    await this.app?.stop({ timeoutMs: 0 }).catch(() => {});
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function sorted(numbers) {
  return [...numbers].sort((one, other) => one - other);
}
