// Left to itself, rolldown makes a chunk for each set of entry points that share a module, and a start would wait for
// some twenty files on each thread. These two hold all that a thread imports.

import { relative, resolve } from 'node:path';

/** A thread loads the second through the topology's module. */
const ROOTS = ['src/supervisor/thread-main.ts', 'src/index.ts'].map((file) => resolve(file));

/** Each takes what it imports along. The first is apart, so that a channel need not load the second. */
export const CHUNK_GROUPS = [groupOf('basics', /^src\/(base|codec|link)\//), groupOf('engine', /^src\//)];

/**
 * @param {string} name
 * @param {RegExp} paths
 * @returns {import('rolldown').CodeSplittingGroup}
 */
function groupOf(name, paths) {
  return {
    debugName: name,
    name(id, graph) {
      const importers = new Set(graph.getModuleInfo(id)?.importers);
      // A set visits what is added while it is being visited.
      for (const importer of importers)
        for (const next of graph.getModuleInfo(importer)?.importers ?? []) importers.add(next);
      return paths.test(relative('.', id)) && ROOTS.some((root) => importers.has(root)) ? name : null;
    },
  };
}
