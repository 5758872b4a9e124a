// The work behind every call: as little as shows that the request arrived whole. It is also the pools' task.

import type { Sample } from '../shared/samples.js';

export interface Echo {
  readonly id: number;
  readonly sum: number;
}

export default function echo({ name, id, level }: Sample): Echo {
  return { id, sum: name.length + level };
}
