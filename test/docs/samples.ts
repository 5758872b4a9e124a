// Reads the samples out of the manual. CONTRIBUTING.md states the convention.

import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT } from '../cli/processes.js';

const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const EXTENSIONS = { ts: 'ts', typescript: 'ts', js: 'mjs', javascript: 'mjs', console: 'txt' };

const BLOCK =
  /^(?<comments>(?: *<!--(?:(?!-->)[\s\S])*-->\n+)*)(?<indent> *)```(?<language>\w*).*\n(?<body>[\s\S]*?)^ *```$/gm;
const GIVEN = /<!-- given:([\s\S]*?)-->/;
const FILE_NAME = /^\/\/ ([\w-]+\.m?[jt]s)\n/;
const SHOWN_OUTPUT = /console\.log\(.*; \/\/ (.*)$/gm;

const lineBreaksIn = (text) => text.replace(/[^\n]/g, '');

export function samplesIn(page, markdown) {
  const blocks = [...markdown.matchAll(BLOCK)].filter(({ groups }) => Object.hasOwn(EXTENSIONS, groups.language));
  return blocks.map(({ index, groups: { comments, indent, language, body } }) => {
    const above = lineBreaksIn(markdown.slice(0, index) + comments);
    const line = above.length + 1;
    const text = body.replace(new RegExp(`^${indent}`, 'gm'), '');
    const given = GIVEN.exec(comments)?.[1].replaceAll('\n', ' ') ?? '';
    const isSession = language === 'console';
    return {
      page,
      place: `${page}:${line}`,
      file: FILE_NAME.exec(text)?.[1] ?? `${basename(page, '.md')}-${line}.${EXTENSIONS[language]}`,
      // What is given takes the place of the fence, so that every line has the number that it has in the page.
      source: `${above}${given}\n${text}`,
      runs: comments.includes('<!-- run -->'),
      isExcused: /<!-- not run: \S/.test(comments),
      ...(isSession ? readSession(text) : { commands: null, output: outputShownIn(text) }),
    };
  });
}

function readSession(text) {
  const lines = text.split(/(?<=\n)/);
  const commands = lines.filter((line) => line.startsWith('$ ')).map((line) => line.slice(2));
  return { commands: commands.join(''), output: lines.filter((line) => !line.startsWith('$ ')).join('') };
}

function outputShownIn(code) {
  return [...code.matchAll(SHOWN_OUTPUT)].map(([, shown]) => `${shown}\n`).join('') || null;
}

export const samples = PAGES.filter((page) => page.endsWith('.md')).flatMap((page) =>
  samplesIn(page, readFileSync(join(ROOT, page), 'utf8')),
);
