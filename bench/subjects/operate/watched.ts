// The thread-to-thread benchmark and an idle topology, each with an admin endpoint if it is given a port.

import { type App, start } from 'waterspout';
import { serveAdmin } from 'waterspout/admin';
import { type PipelineParams, runPipeline } from '../shared/pipeline.js';
import { steadyRate } from '../shared/steady-rate.js';
import buildHop from '../threads/hop.js';

export interface WatchedParams extends PipelineParams {
  readonly port: number | null;
  readonly isIdle?: boolean;
}

export default buildHop;

export async function measure(params: WatchedParams) {
  const { port, threads } = params;
  const serve = async (app: App) => port !== null && serveAdmin(app, { listen: port });
  if (!params.isIdle) return { rate: (await runPipeline(buildHop(params), params, undefined, serve)).rate };

  const app = await start(buildHop(params), { threads, params: { ...params } });
  await Promise.all([serve(app), app.deactivate()]);
  const cpuPercent = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e4;
  const CPU = await steadyRate(params, cpuPercent);
  await app.stop();
  return { CPU };
}
