import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { packageRoot } from '../base/package-root.js';
import { type Overview, Watcher } from '../diagnosis/index.js';
import { type App, WaterspoutError } from '../index.js';
import type { Access } from './guard.js';
import { rebalance } from './rebalance.js';
import { json, type Reply, text } from './reply.js';

/** The dashboard's rates are of this much time. Its first come sooner. */
const OVERVIEW_MS = 1800;
const FIRST_OVERVIEW_MS = 400;

export interface Route {
  /** A change takes POST, and all else GET. */
  readonly access: Access;
  answer(request: IncomingMessage): Reply | Promise<Reply>;
}

/** By path. Until `starting` resolves, only the probes and the page itself have an answer. */
export function routesOf(starting: Promise<App>, stopTimeoutMs: number | undefined): ReadonlyMap<string, Route> {
  let run: { readonly app: App; readonly watcher: Watcher } | null = null;
  starting.then(
    (app) => {
      run = { app, watcher: new Watcher(app) };
    },
    () => {},
  );
  const started = () => {
    if (run === null) throw new WaterspoutError('STOPPED', 'The run has not started yet');
    return run;
  };
  const read = (answer: (watcher: Watcher) => Promise<Reply>): Route => ({
    access: 'read',
    answer: () => answer(started().watcher),
  });
  const change = (outcome: string, act: (app: App) => Promise<void>): Route => ({
    access: 'change',
    answer: () => act(started().app).then(() => text(200, outcome)),
  });
  return new Map<string, Route>([
    ['/livez', { access: 'probe', answer: () => text(200, 'ok') }],
    ['/healthz', { access: 'probe', answer: () => health(run?.app) }],
    ['/readyz', { access: 'probe', answer: () => (run?.app.isReady ? text(200, 'ready') : text(503, 'not ready')) }],
    ['/', { access: 'read', answer: page }],
    ['/metrics', read(metrics)],
    ['/diagnosis', read(async (watcher) => json(await watcher.findings()))],
    ['/overview', read(overview)],
    ['/activate', change('The spouts are active.', (app) => app.activate())],
    ['/deactivate', change('The spouts are paused.', (app) => app.deactivate())],
    ['/rebalance', { access: 'change', answer: (request) => rebalance(started().app, request) }],
    ['/stop', change('The run has drained and stopped.', (app) => app.stop({ timeoutMs: stopTimeoutMs }))],
  ]);
}

/** Any task can fail it, with a gauge named `stalled` whose label `cause` says why. */
async function health(app: App | undefined): Promise<Reply> {
  const { gauges = [] } = (await app?.metrics()) ?? {};
  const stalls = gauges
    .filter(({ name, value }) => name === 'stalled' && value > 0)
    .map(
      ({ component, labels }) => `${JSON.stringify(component)} has stalled${labels.cause ? `: ${labels.cause}` : ''}`,
    );
  return stalls.length === 0 ? text(200, 'ok') : text(503, [...new Set(stalls)].join('\n'));
}

async function page(): Promise<Reply> {
  const body = await readFile(join(packageRoot(), 'dist', 'dashboard.html'), 'utf8');
  return { status: 200, type: 'text/html; charset=utf-8', body };
}

async function metrics(watcher: Watcher): Promise<Reply> {
  const { prometheusText } = await import('./prometheus.js');
  return { status: 200, ...(await prometheusText(await watcher.read())) };
}

async function overview(watcher: Watcher): Promise<Reply> {
  const activity = await watcher.activity(OVERVIEW_MS, FIRST_OVERVIEW_MS);
  return json({ activity, findings: await watcher.findingsSoFar() } satisfies Overview);
}
