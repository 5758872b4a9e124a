import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { ROOT } from '../cli/processes.js';

const pathOf = (name) => join(ROOT, 'examples/kubernetes', name);
export const textOf = (name) => readFileSync(pathOf(name), 'utf8');

export const [service, statefulSet] = parseAllDocuments(textOf('peers.yaml')).map((document) => document.toJS());
export const secret = parse(execFileSync('sh', [pathOf('secret.sh')], { encoding: 'utf8' }));
export const [container] = statefulSet.spec.template.spec.containers;

const NAMESPACE = 'shop';

export const hostnameOf = (index) =>
  `${statefulSet.metadata.name}-${index}.${statefulSet.spec.serviceName}.${NAMESPACE}.svc.cluster.local`;

/** The variables that the kubelet would give this pod's container. */
export function environmentOf(index) {
  const fields = { 'metadata.namespace': NAMESPACE, "metadata.labels['apps.kubernetes.io/pod-index']": String(index) };
  const env = container.envFrom[0].secretRef.name === secret.metadata.name ? { ...secret.stringData } : {};
  for (const { name, value, valueFrom } of container.env)
    env[name] = valueFrom
      ? fields[valueFrom.fieldRef.fieldPath]
      : value.replace(/\$\((\w+)\)/g, (whole, earlier) => env[earlier] ?? whole);
  return env;
}
