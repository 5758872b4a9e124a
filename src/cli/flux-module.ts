// The module that threads import when the topology comes from a Flux file.

import { buildFlux, PLAN_PARAM } from '../storm/flux/build.js';
import type { FluxPlan } from '../storm/flux/plan.js';
import { importExport } from '../topology/load.js';

export default (params: { readonly [PLAN_PARAM]: FluxPlan }) =>
  buildFlux(params[PLAN_PARAM], import.meta.url, importExport);
