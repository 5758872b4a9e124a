import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { range } from '../support/scenario.mjs';
import metrics from './metrics.mjs';

const { everywhere, offHost } = testsOf(metrics);

everywhere("counters add up over a component's tasks, and gauges stay apart", async ({ complete }) => {
  const { components, counters, gauges } = await (await complete('counted')).app.metrics();
  expect(components).toEqual({
    source: { emitted: 10, executed: 0, acked: 9, failed: 1 },
    doubler: { emitted: 18, executed: 10, acked: 9, failed: 1 },
    sink: { emitted: 0, executed: 54, acked: 54, failed: 0 },
  });
  const lines = counters.map(({ component, name, labels, value }) => `${component} ${name} ${labels.parity} ${value}`);
  expect(lines.sort()).toEqual(['doubler seen even 5', 'doubler seen odd 5', 'doubler sum undefined 45']);
  expect(gauges.map(({ taskIndex, value }) => `${taskIndex}: ${value}`).sort()).toEqual(['0: 8', '1: 9']);
});

offHost('metrics can be read while a thread is stuck', async ({ launch }) => {
  const run = await launch('stuck');
  await run.until(async () => (await run.app.metrics()).gauges[0]?.value === -1.5);
  expect(await run.app.metrics()).toMatchObject({
    components: { stuck: { executed: 1, acked: 0 } },
    counters: [{ value: 1 }],
  });
  run.open('gate');
  await run.app.done;
});

everywhere('a misused metric says what is wrong', async ({ complete }) => {
  const run = await complete('misuse');
  const problems = [/'total' can only rise/, /'total' is a counter/, /'level'.*'high'/, /'labelled'.*strings/];
  expect(run.values('refused').map(({ message }) => message)).toEqual(
    problems.map((problem) => expect.stringMatching(problem)),
  );
});

everywhere("a task's log reaches the host's logger whole and in order", async ({ complete }) => {
  const run = await complete('logs');
  expect(run.notesOf('line')).toEqual(
    ['debug', 'info', 'warn', 'error'].map((level) => ({
      level,
      event: 'line',
      component: 'talker',
      task: 2,
      value: level,
    })),
  );
  expect(run.notesOf('not plain data')).toHaveLength(1);
  expect(run.values('flood')).toEqual(range(10_000));
});
