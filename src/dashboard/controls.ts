// The buttons that change the run.

import { byId, tell } from './dom.js';
import { ask, requestChange } from './requests.js';

const BEFORE_STOP = 'Stop the spouts, drain the run and end it? It cannot be started again from here.';

export function showControls(state: string): void {
  byId('rebalance').hidden = !['running', 'paused'].includes(state);
  byId('activate').hidden = state !== 'paused';
  byId('deactivate').hidden = state !== 'running';
  byId('stop').hidden = !['running', 'paused', 'recovering'].includes(state);
}

export function wireControls(onRebalance: () => void, onStopped: () => void): void {
  byId('rebalance').onclick = onRebalance;
  for (const change of ['activate', 'deactivate', 'stop']) {
    byId(change).onclick = async () => {
      if (change === 'stop' && !(await ask(BEFORE_STOP))) return;
      const { isDone, refusal } = await requestChange(change);
      tell('notice', refusal);
      if (isDone && change === 'stop') onStopped();
    };
  }
}
