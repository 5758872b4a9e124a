// Paths in the jar's `resources`, which is a task's working folder.

export const BUNDLE_FILE = 'waterspout-topology.mjs';
export const LAUNCH_FILE = 'waterspout-launch.json';
export const CHILD_FILE = 'node_modules/waterspout/dist/storm-child.js';
