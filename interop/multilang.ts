// Flux, and the libraries that multilang children are written with.

import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unzipSync } from 'fflate';
import { cached, runTool } from './maven.js';
import { STORM_VERSION } from './storm/cluster.js';

/** This version fetches the jar alone. Later ones also want the parent POM of flux-core, which a repository may lack. */
const COPY_JAR = 'org.apache.maven.plugins:maven-dependency-plugin:2.8:copy';
const PYPI = ['pystorm==3.1.4', 'streamparse==5.0.1', 'msgpack==1.2.4'];

/** It holds its own dependencies, and Storm's storm.py, storm.js and storm.rb under `resources/`. */
export async function fluxJar(): Promise<string> {
  const artifact = `org.apache.storm:flux-core:${STORM_VERSION}`;
  const folder = await cached('flux', [artifact], (scratch) =>
    runTool('mvn', ['--batch-mode', '--quiet', COPY_JAR, `-Dartifact=${artifact}`, '-DoutputDirectory=.'], scratch),
  );
  return join(folder, `flux-core-${STORM_VERSION}.jar`);
}

/** A folder for PYTHONPATH, with pystorm, streamparse and storm.py. */
export async function pythonPath(): Promise<string> {
  const jar = await fluxJar();
  return cached('python', [...PYPI, jar], async (folder) => {
    await runTool('python3', ['-m', 'pip', 'install', '--quiet', '--target', '.', ...PYPI], folder);
    const library = 'resources/storm.py';
    const files = unzipSync(readFileSync(jar), { filter: ({ name }) => name === library });
    writeFileSync(join(folder, basename(library)), files[library]);
  });
}
