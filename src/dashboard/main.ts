import type { Overview } from '../diagnosis/index.js';
import { addToCharts } from './charts.js';
import { showControls, wireControls } from './controls.js';
import { tell } from './dom.js';
import { showErrors } from './errors.js';
import { showGraph } from './graph.js';
import { showLoad } from './load.js';
import { openRebalanceForm } from './rebalance.js';
import { urlOf } from './requests.js';
import { showFindings, showHeading, showTiles } from './summary.js';

const POLL_MS = 1000;
const PATIENCE_MS = 10_000;

let latest: Overview | null = null;
let hasStopped = false;

function showOverview(overview: Overview): void {
  const { activity, findings } = overview;
  if (document.body.classList.contains('stale')) tell('notice', null);
  document.body.classList.remove('stale');
  latest = overview;
  hasStopped &&= activity.state === 'stopping' || activity.state === 'ended';
  showHeading(activity, activity.state);
  showControls(activity.state);
  showTiles(activity);
  showFindings(findings);
  showGraph(overview);
  addToCharts(activity);
  showLoad(activity);
  showErrors(activity);
}

/** The last figures stay, dimmed. */
function showSilence(reason: string): void {
  const state = hasStopped ? 'ended' : 'offline';
  document.body.classList.add('stale');
  tell('notice', hasStopped ? 'The run has drained and stopped.' : reason);
  showControls(state);
  if (latest !== null) showHeading(latest.activity, state);
}

async function poll(): Promise<void> {
  try {
    const response = await fetch(urlOf('overview'), { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.ok) showOverview(await response.json());
    else showSilence(await response.text());
  } catch (error) {
    console.debug(error);
    showSilence('The run does not answer. It may have ended.');
  }
}

/** A hidden page asks for nothing, so that the run can stop sampling. */
async function keepPolling(): Promise<void> {
  if (!document.hidden) await poll();
  setTimeout(keepPolling, POLL_MS);
}

wireControls(
  () => latest && openRebalanceForm(latest.activity),
  () => {
    hasStopped = true;
  },
);
addEventListener('resize', () => latest && showGraph(latest));
void keepPolling();
