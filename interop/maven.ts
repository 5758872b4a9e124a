// Java for tests and benchmarks: jars from Maven Central, and jars of our own sources.

import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const CACHE = resolve(process.env.WATERSPOUT_INTEROP_CACHE ?? fileURLToPath(new URL('.cache', import.meta.url)));
const COPY_DEPENDENCIES = 'org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies';

/** For a JVM that is not being measured: it starts sooner, and leaves the cores to others. */
export const LIGHT_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'];

/** `group:artifact:version`, or that with the `group:artifact` of dependencies to leave out. `*` matches any. */
export type Dependency = string | { readonly coordinates: string; readonly without: readonly string[] };

/** The jars of these artifacts and of all that they need at run time. They share one folder. */
export async function resolveJars(dependencies: readonly Dependency[]): Promise<string[]> {
  const pom = `<project><modelVersion>4.0.0</modelVersion>
    <groupId>waterspout</groupId><artifactId>interop</artifactId><version>0</version>
    <dependencies>${dependencies.map(dependencyXml).join('')}</dependencies></project>`;
  const folder = await cached('jars', [pom], async (scratch) => {
    writeFileSync(join(scratch, 'pom.xml'), pom);
    const flags = ['-DincludeScope=runtime', '-Dmdep.prependGroupId=true', '-DoutputDirectory=lib'];
    await runTool('mvn', ['--batch-mode', '--quiet', COPY_DEPENDENCIES, ...flags], scratch);
  });
  return filesIn(join(folder, 'lib'));
}

/** Compiles the .java files under `folder` into a jar. Its other files go in as they are, as resources. */
export async function compileJar(folder: string, classpath: readonly string[]): Promise<string> {
  const files = filesIn(folder);
  const inputs = [...classpath, ...files.flatMap((file) => [relative(folder, file), readFileSync(file)])];
  const built = await cached('build', inputs, async (scratch) => {
    const light = LIGHT_JVM.map((flag) => `-J${flag}`);
    const flags = ['-proc:none', '-encoding', 'UTF-8', '-cp', classpath.join(delimiter), '-d', 'classes'];
    await runTool('javac', [...light, ...flags, ...files.filter((file) => file.endsWith('.java'))], scratch);
    await runTool('jar', [...light, '-cf', 'built.jar', '-C', 'classes', '.', '-C', resolve(folder), '.'], scratch);
  });
  return join(built, 'built.jar');
}

function dependencyXml(dependency: Dependency): string {
  const { coordinates, without } =
    typeof dependency === 'string' ? { coordinates: dependency, without: [] } : dependency;
  const tags = ['groupId', 'artifactId', 'version'];
  const xml = (text: string) =>
    text
      .split(':')
      .map((part, at) => `<${tags[at]}>${part}</${tags[at]}>`)
      .join('');
  const exclusions = without.map((name) => `<exclusion>${xml(name)}</exclusion>`).join('');
  return `<dependency>${xml(coordinates)}<exclusions>${exclusions}</exclusions></dependency>`;
}

function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => resolve(entry.parentPath, entry.name))
    .sort();
}

/** The folder that `fill` makes from these inputs. It appears whole or not at all, so processes can share the cache. */
export async function cached(
  kind: string,
  inputs: readonly (string | Buffer)[],
  fill: (scratch: string) => Promise<void>,
) {
  const hash = inputs.reduce((sum, input) => sum.update(input).update('\0'), createHash('sha256'));
  const folder = join(CACHE, `${kind}-${hash.digest('hex').slice(0, 16)}`);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const scratch = mkdtempSync(`${folder}.`);
  try {
    await fill(scratch);
    renameSync(scratch, folder);
  } catch (error) {
    // Another process may have finished first.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return folder;
}

export async function runTool(command: string, args: readonly string[], cwd: string): Promise<void> {
  const env = { MAVEN_OPTS: LIGHT_JVM.join(' '), ...process.env };
  await promisify(execFile)(command, args, { cwd, env }).catch(({ code, stdout, stderr }) => {
    if (code === 'ENOENT') throw new Error(`${command} is not installed. This needs Maven 3.10 and JDK 25.`);
    throw new Error(`${command} failed:\n${stdout}${stderr}`);
  });
}
