import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium, type Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

const FLAGS = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((name) => `--disable-${name}`);
const PATIENCE_MS = 60_000;

function findChromium() {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const found = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error('these tests need chromium on PATH, or its path in CHROMIUM');
  return found;
}

/** Returns a way to open a page. Its test fails if it throws, breaks its own policy, or asks anything of another host. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: [...FLAGS, '--no-first-run'] });
  });
  afterAll(() => browser?.close());

  return async (address: string, options = {}) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    const faults: string[] = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => faults.push(String(error.stack)));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(new URL(address).origin) || faults.push(request.url()));
    onTestFinished(async () => {
      // For looking at each view after a change to its style.
      if (process.env.SCREENSHOTS) {
        const name = expect.getState().currentTestName?.replace(/\W+/g, '-');
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
      }
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(address);
    return page;
  };
}

export const eventually = (read: () => unknown) => expect.poll(read, { timeout: PATIENCE_MS, interval: 100 });

/** What it reads as, with single spaces. */
export const textOf = (locator: Locator) =>
  eventually(async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim());
