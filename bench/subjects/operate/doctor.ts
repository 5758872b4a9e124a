// Asks a topology's admin endpoint for its findings, from the moment that it has started.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type App, start } from 'waterspout';
import { serveAdmin } from 'waterspout/admin';
import type { Finding } from 'waterspout/diagnosis';
import build, { type Design } from './design.js';
import { advisedDesign, FAULTS, type Fault, HEALTHY } from './faults.js';

export default build;

export interface DoctorParams {
  /** In `FAULTS` or `HEALTHY`. */
  readonly name: string;
  readonly roundsPerMicrosecond: number;
}

/** Past the bar, so that a late finding shows as late. */
const PATIENCE_MS = 15_000;
const WARM_UP_MS = 700;
const MEASURE_MS = 1000;

export async function measure({ name, roundsPerMicrosecond }: DoctorParams) {
  const launch = (design: Design) => {
    const params = { ...design, roundsPerMicrosecond };
    return start(build(params), { threads: 2, ...design.options, params });
  };
  const fault = FAULTS[name];
  const app = await launch(fault?.design ?? HEALTHY[name]);
  const startMs = performance.now();
  const { url } = await serveAdmin(app, { listen: 0 });
  const diagnose = async () => (await (await fetch(`${url}diagnosis`)).json()) as Finding[];
  if (fault === undefined) {
    const findings = await diagnose();
    await stopAndCheck(app);
    assert.deepEqual(findings, []);
    return { findings: findings.length };
  }

  // Within the first diagnosis, and later than the advised run is measured, so that warming up cannot favour that.
  const measured = sleep(3000).then(() => speedOf(app, fault));
  let findings = await diagnose();
  while (!isRight(findings[0], fault)) {
    assert.ok(performance.now() - startMs < PATIENCE_MS, `It found ${JSON.stringify(findings, null, 2)}`);
    findings = await sleep(250).then(diagnose);
  }
  const found = (performance.now() - startMs) / 1000;
  const before = await measured;
  await app.stop({ timeoutMs: 0 }).catch(() => {});

  const advised = await launch(advisedDesign(fault, findings[0].advice));
  const after = await sleep(WARM_UP_MS).then(() => speedOf(advised, fault));
  await stopAndCheck(advised);
  // A run that completed nothing is taken to have completed one a second.
  return { found, gain: after / (before || 1) };
}

function isRight(finding: Finding | undefined, { kind, component, evidence = /./ }: Fault): boolean {
  return finding?.kind === kind && finding.component === component && evidence.test(finding.evidence);
}

/** Acks for each second of the run, or of the bolt's own calls. */
async function speedOf(app: App, { gain }: Fault): Promise<number> {
  const read = async () => {
    const { components, counters } = await app.metrics();
    return { acked: components.source.acked, ms: gain ? counters[0].value : performance.now() };
  };
  const before = await read();
  const after = await sleep(MEASURE_MS).then(read);
  return ((after.acked - before.acked) * 1000) / (after.ms - before.ms);
}

async function stopAndCheck(app: App): Promise<void> {
  await app.stop();
  const { source, work } = (await app.metrics()).components;
  assert.deepEqual(
    [source.acked, work.executed],
    [source.emitted, source.emitted],
    'Not every tuple was done and acked',
  );
}
