import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { serveStarted, TOKEN } from '../admin/serve.js';
import { chromiumPath, launchChromium } from './browser.js';
import scenarios, { MARKUP } from './scenarios.mjs';

/** The first figures of an epoch may be of so short a time that they are 0. */
const textSoon = (locator) => expect.poll(() => locator.textContent(), { timeout: 20_000 });

describe.skipIf(chromiumPath === undefined)('in Chromium', { timeout: 60_000 }, () => {
  let browser = null;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function open(scenario, admin = {}, context = {}) {
    const served = await serveStarted(scenarios, scenario, admin);
    const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...context });
    onTestFinished(() => page.close());
    const requests = [];
    const problems = [];
    page.on('request', (request) => requests.push(request.url()));
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => /Content Security/.test(message.text()) && problems.push(message.text()));
    const url = `http://127.0.0.1:${served.port}/`;
    await page.goto(url);
    await page.locator('.node').first().waitFor();
    return { ...served, page, url, requests, problems };
  }

  test('names, keys and errors stay text, and nothing comes from elsewhere', async () => {
    const { page, url, requests, problems } = await open('markup');
    await page.locator('.hot code', { hasText: `${MARKUP} key` }).waitFor();
    await page.locator('summary', { hasText: `${MARKUP} error` }).click();
    expect(await page.locator('details[open] pre').innerText()).toMatch(/at .*failSome/);
    expect(await page.locator('#load tbody th').allTextContents()).toEqual([
      `${MARKUP} spout`,
      `${MARKUP} bolt`,
      '__proto__',
    ]);
    await textSoon(page.locator('.rate text').first()).toMatch(/^[1-9]/);
    await textSoon(page.locator('#latency .u-value').nth(1)).toMatch(/\d .?s$/);
    expect([await page.locator('img').count(), await page.title()]).toEqual([0, 'markup · Waterspout']);
    expect([...new Set(requests)]).toEqual([url, `${url}overview`]);
    expect(problems).toEqual([]);
  });

  test('a finding is listed with its stack, and marked in the graph', async () => {
    const { page } = await open('stuck');
    await page.locator('.finding.stuck pre', { hasText: 'sleepForEver' }).waitFor();
    expect(await page.locator('.node.marked .name').allTextContents()).toEqual(['sleeper']);
  });

  test('thirty components fit the page without overlapping, in light and in dark', async () => {
    const { page, problems } = await open('thirty');
    const boxes = await page
      .locator('.node .box')
      .evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON()));
    const overlaps = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(boxes).toHaveLength(30);
    expect(
      boxes.filter((box) => box.left < 0 || box.right > 1360 || boxes.some((other) => overlaps(box, other))),
    ).toEqual([]);
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect([await background(), problems]).toEqual([expect.not.stringContaining(light), []]);
  });

  test('the buttons ask for the token once, and steer the run', async () => {
    const { page, run } = await open('markup', { token: TOKEN });
    const press = (name) => page.getByRole('button', { name }).click();
    await press('Pause');
    for (const [token, question] of [
      ['wrong', 'This needs'],
      [TOKEN, 'not the token'],
    ]) {
      await page.locator('dialog[open]', { hasText: question }).waitFor();
      await page.getByLabel('Admin token').fill(token);
      await press('Continue');
    }
    await press('Resume');
    await page.locator('.state.running').waitFor();
    await press('Stop');
    await press('Cancel');
    expect(run.app.isReady).toBe(true);
    await press('Stop');
    await press('Continue');
    await run.app.done;
    await page.getByText('The run has drained and stopped.').waitFor();
  });

  test('the form sends only what was changed, shows a refusal as text, and the page follows the new plan', async () => {
    const { page, run, problems } = await open('markup', { token: TOKEN });
    const press = (name) => page.getByRole('button', { name }).click();
    const bodies = [];
    page.on('request', (request) => request.method() === 'POST' && bodies.push(request.postData()));
    const values = () => page.locator('#sizes input').evaluateAll((all) => all.map(({ value }) => value));
    await press('Rebalance');
    expect(await values()).toEqual(['1', '0', '1', '1']);
    await page.getByLabel(`Tasks of ${MARKUP} bolt`).fill('2');
    await press('Apply');
    await page.getByLabel('Admin token').fill(TOKEN);
    await press('Continue');
    expect(await page.getByRole('alert').innerText()).toMatch(/refused.*<img src=x.*would be lost/);

    await page.getByLabel(`Tasks of ${MARKUP} bolt`).fill('1');
    await page.getByLabel('Tasks of __proto__').fill('3');
    await page.getByLabel('Threads').fill('2');
    await press('Apply');
    await page.getByText('5 tasks · 2 threads').waitFor();
    expect([bodies.at(-1), run.app.threads]).toEqual(['{"threads":2,"parallelism":{"__proto__":3}}', 2]);
    expect(await page.locator('.node', { hasText: '__proto__' }).textContent()).toContain('bolt ×3');
    expect(await page.locator('#load tbody tr:last-child g').count()).toBe(3);
    await textSoon(page.locator('.tile b').first()).toMatch(/^[1-9]/);
    await textSoon(page.locator('#throughput .u-value').nth(1)).toMatch(/^[1-9]/);
    await press('Rebalance');
    expect(await values()).toEqual(['2', '0', '1', '3']);
    expect([await page.locator('img').count(), await page.getByRole('alert').count(), problems]).toEqual([0, 0, []]);
  });

  test("beyond loopback the browser's password is the token, for the buttons too", async () => {
    const httpCredentials = { username: '', password: TOKEN };
    const { page } = await open('markup', { listen: '0.0.0.0:0', token: TOKEN }, { httpCredentials });
    await page.getByRole('button', { name: 'Pause' }).click();
    await page.locator('.state.paused').waitFor();
  });
});
