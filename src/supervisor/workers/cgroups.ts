import { randomBytes } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Controller, hierarchiesOf } from '../../base/cgroup-mounts.js';
import { cpuQuotaCores } from '../../base/cores.js';
import { invalidOption } from '../../base/option-rules.js';
import { messageOf } from '../../base/preview.js';
import { readOrEmpty } from '../../base/read-or-empty.js';
import type { Limits } from '../../base/settings.js';
import { Cell, type Limit, tryRemove, trySignal } from './cgroup-cell.js';
import { DELEGATION_FIX, enable, homeOf, stepBackUp } from './cgroup-delegation.js';

const VERSION_1_FIX = 'Run the host as root, or in a cgroup that its user owns (cgcreate -a USER -t USER, then cgexec)';
const REFUSALS = ['EACCES', 'EPERM', 'EROFS'];

/** The runs of this process share its place in the hierarchy, so they change it one at a time. */
const open = new Set<Cgroups>();
let lastChange: Promise<unknown> = Promise.resolve();

function inTurn(change: () => Promise<void>): Promise<void> {
  const changed = lastChange.then(change);
  lastChange = changed.catch(() => {});
  return changed;
}

/** Holds a run's worker processes to its limits. Their cgroups are under the host's, so its own limits hold too. */
export class Cgroups {
  private readonly limits: Limit[] = [];

  private constructor(private readonly proc: string) {}

  /** Tries the limits out, and rejects with INVALID_OPTION if one cannot be applied. With none, it touches nothing. */
  static async open({ cpus, memoryBytes }: Limits, proc = '/proc'): Promise<Cgroups> {
    const cgroups = new Cgroups(proc);
    try {
      // Version 1 refuses a quota above its parent's, which would hold in any case.
      if (cpus !== null) await cgroups.add('cpus', 'cpu', Math.min(cpus, cpuQuotaCores(`${proc}/self`)));
      if (memoryBytes !== null) await cgroups.add('memoryBytes', 'memory', memoryBytes);
    } catch (error) {
      await cgroups.close();
      throw error;
    }
    return cgroups;
  }

  /** The name holds the host's process id, by which a later run knows what a killed host has left. */
  newCell(): Cell {
    const hasSwap = readOrEmpty(`${this.proc}/swaps`).trim().includes('\n');
    return new Cell(this.limits, `waterspout-${process.pid}-${randomBytes(4).toString('hex')}`, hasSwap);
  }

  /** After its cells are removed. What cannot be undone is harmless, and a later run clears it. */
  async close(): Promise<void> {
    await inTurn(async () => {
      if (!open.delete(this) || open.size > 0) return;
      for (const { version, parent } of this.limits) if (version === 2) await stepBackUp(parent);
    }).catch(() => {});
  }

  private async add(option: keyof Limits, controller: Controller, amount: number): Promise<void> {
    let fix = DELEGATION_FIX;
    try {
      await inTurn(async () => {
        const limit = { controller, amount, ...this.locate(controller) };
        if (limit.version === 1) fix = VERSION_1_FIX;
        this.limits.push(limit);
        open.add(this);
        await clearOrphans(limit.parent);
        if (limit.version === 2) await enable(limit.parent, controller);
      });
      const trial = this.newCell();
      await trial.create(null).finally(() => trial.remove());
    } catch (cause) {
      const advice = REFUSALS.includes(Object(cause).code) ? `. ${fix}` : '';
      throw invalidOption(`The option limits.${option} cannot be applied: ${messageOf(cause)}${advice}`, cause);
    }
  }

  /** A controller that is mounted as version 1 is missing from version 2. */
  private locate(controller: Controller): Pick<Limit, 'version' | 'parent'> {
    const [found] = hierarchiesOf(controller, `${this.proc}/self`)
      .filter(({ directories }) => directories.length > 0)
      .sort((one, other) => one.version - other.version);
    if (found !== undefined) return { version: found.version, parent: homeOf(found.directories[0]) };
    throw new Error(`no cgroup hierarchy with the ${controller} controller is mounted. It takes Linux with cgroups`);
  }
}

/** Removes the empty cgroups of hosts that are gone. */
async function clearOrphans(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const host = /^waterspout-([1-9]\d{0,6})-(?:host|[\da-f]{8})$/.exec(name)?.[1];
    if (host !== undefined && !trySignal(Number(host), 0)) await tryRemove(join(parent, name));
  }
}
