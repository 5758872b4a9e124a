import Benchmark from 'benchmark';

/** Times `step`, which handles `items` things, and says how many it handled in all, for the caller's check. */
export function microRate(items: number, step: () => void): { rate: number; handled: number } {
  let handled = 0;
  const counted = () => {
    step();
    handled += items;
  };
  // The package warms up while it finds how many calls make a sample.
  const benchmark = new Benchmark(counted, { minTime: 0.04, maxTime: 0.2 }).run();
  if (benchmark.error) throw benchmark.error;
  return { rate: benchmark.hz * items, handled };
}
