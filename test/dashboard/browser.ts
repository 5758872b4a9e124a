import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const chromiumPath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

export const launchChromium = () =>
  chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
