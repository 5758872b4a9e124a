import { Agent, type Environment } from '../executor/agent.js';
import type { LinkEnd } from '../link/ring-link.js';
import type { Report, Run } from '../task/runtime.js';
import type { Member } from './crew.js';

/** An executor on the coordinator's own thread. */
export class LocalMember extends Agent implements Member {
  constructor(run: Run, index: number, ends: ReadonlyMap<number, LinkEnd>, environment: Environment) {
    // As from a thread, a report arrives later, and never in the middle of an emit. Fake timers cannot hold a promise.
    const report = (report: Report) => void Promise.resolve(report).then(environment.report);
    super(run, index, ends, { ...environment, report });
  }

  async dismiss(): Promise<void> {
    this.stop();
  }
}
