// node trial.js MODULE PARAMS_AS_JSON prints what the module's `measure` returns.
// As a thread, it calls the function that `onThread` names.
// So a subject does nothing when it is imported, and can be its own topology's module.

import { pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';

const subject = await import(pathToFileURL(process.argv[2]).href);
if (parentPort) parentPort.postMessage(await subject[workerData.name](workerData.argument));
else console.log(JSON.stringify(await subject.measure(JSON.parse(process.argv[3]))));
