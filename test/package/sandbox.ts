import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect } from 'vitest';

export const checkout = process.cwd();
export const sandbox = mkdtempSync(join(tmpdir(), 'waterspout-package-'));
afterAll(() => rmSync(sandbox, { recursive: true, force: true }));

// What npm adds for this checkout's scripts would hide the very faults that these tests look for.
const { npm_config_loglevel, npm_config_nodedir, ...inherited } = process.env;
const userPath = inherited.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));

export function attempt(cwd, [command, ...args], path = userPath) {
  const env = { ...inherited, PATH: path.join(delimiter), npm_config_prefer_offline: 'true' };
  return new Promise((resolve) => {
    execFile(command, args, { cwd, env }, (error, stdout, stderr) => {
      resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr });
    });
  });
}

export async function succeed(cwd, command, path = userPath) {
  const result = await attempt(cwd, command, path);
  expect(result.status, `${command.join(' ')}\n${result.stdout}${result.stderr}`).toBe(0);
  return result;
}

/** A PATH with these programs and no others. */
export function pathWithOnly(...programs) {
  const folder = mkdtempSync(join(sandbox, 'bin-'));
  for (const program of programs) {
    symlinkSync(userPath.map((each) => join(each, program)).find(existsSync), join(folder, program));
  }
  return [folder];
}

/** A new repository with the checkout's files as they are now, committed or not, and nothing built. */
export async function freshClone() {
  const clone = join(sandbox, 'clone');
  mkdirSync(clone);
  const { stdout } = await succeed(checkout, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of stdout.split('\0').filter(existsSync)) cpSync(file, join(clone, file));
  await succeed(clone, ['git', 'init']);
  await succeed(clone, ['git', 'add', '.']);
  await succeed(clone, ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Test']);
  return clone;
}

/** A user's project, with a topology and nothing installed. */
export function newConsumer() {
  const project = mkdtempSync(join(sandbox, 'consumer-'));
  cpSync('test/package/consumer', project, { recursive: true });
  return project;
}
