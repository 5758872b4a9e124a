import { spawnSync } from 'node:child_process';

/**
 * Ends the script with a message and no stack trace.
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`waterspout: ${message}`);
  process.exit(1);
}

/**
 * Runs a tool that npm has put on the path. All that it prints goes to standard error, since standard output belongs
 * to the program that is being built.
 * @param {string} tool
 * @param {string[]} args
 * @param {{ advice: string, env?: NodeJS.ProcessEnv }} options `advice` is printed if the tool fails.
 */
export function run(tool, args, { advice, env }) {
  const { status, error } = spawnSync(tool, args, {
    stdio: ['ignore', process.stderr.fd, process.stderr.fd],
    env: { ...process.env, ...env },
  });
  if (error) fail(`could not run ${tool} (${error.message}). Run this script through npm.`);
  if (status !== 0) fail(`${tool} failed. ${advice}`);
}
