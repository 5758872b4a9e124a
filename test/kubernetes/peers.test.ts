import { dirname } from 'node:path';
import { StatefulSet } from 'kubernetes-models/apps/v1/StatefulSet';
import { Secret } from 'kubernetes-models/v1/Secret';
import { Service } from 'kubernetes-models/v1/Service';
import { expect, test, vi } from 'vitest';
import { launch, project } from '../cli/processes.js';
import { machines, whyNoNamespaces } from '../workers/network.js';
import { container, environmentOf, hostnameOf, secret, service, statefulSet, textOf } from './manifests.js';

const GET = `const response = await fetch(process.argv[1], { headers: { authorization: 'Bearer ' + process.argv[2] } });
console.log(response.status, await response.text());`;

test("the manifests fit Kubernetes' schema, and each other", () => {
  for (const [Model, manifest] of [
    [Service, service],
    [StatefulSet, statefulSet],
    [Secret, secret],
  ]) {
    expect(manifest).toMatchObject({ apiVersion: Model.apiVersion, kind: Model.kind });
    new Model(manifest).validate();
  }
  expect(() =>
    new StatefulSet({ ...statefulSet, spec: { ...statefulSet.spec, replicas: 'three' } }).validate(),
  ).toThrow('replicas');
  const { spec } = statefulSet;
  expect(service).toMatchObject({
    metadata: { name: spec.serviceName },
    spec: { selector: spec.template.metadata.labels },
  });
  expect(spec.template.spec.terminationGracePeriodSeconds * 1000).toBeGreaterThan(
    Number(environmentOf(0).WATERSPOUT_STOP_TIMEOUT_MS),
  );
  const [entrypoint, command] = ['ENTRYPOINT', 'CMD'].map((word) =>
    JSON.parse(textOf('Dockerfile').split(`\n${word} `)[1].split('\n')[0]),
  );
  expect(container.command).toEqual([...entrypoint, ...command]);
});

test.skipIf(whyNoNamespaces())(
  "each pod's command and environment meet the others, pass the probes and drain on SIGTERM",
  async () => {
    const pods = await machines(statefulSet.spec.replicas);
    const hosts = pods.map(({ address }, index) => `${address} ${hostnameOf(index)}\n`).join('');
    const image = project({ 'package.json': '{"type":"module"}', 'topology.ts': textOf('topology.ts'), hosts });
    const withHosts = ['unshare', '--mount', 'sh', '-c', 'mount --bind hosts /etc/hosts && exec "$@"', 'sh'];
    const startPod = (index) => {
      const [command, ...args] = [...pods[index].enter, ...withHosts, ...container.command];
      return launch(command, args, {
        cwd: image(),
        env: { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, ...environmentOf(index) },
      });
    };
    /** From the next pod's machine, so across the network as the kubelet does. */
    const get = async (index, { path, port }, token = 'none') => {
      const { containerPort } = container.ports.find(({ name }) => name === port);
      const url = `http://${pods[index].address}:${containerPort}${path}`;
      const [command, ...args] = [
        ...pods[(index + 1) % pods.length].enter,
        process.execPath,
        '--input-type=module',
        '-e',
        GET,
        url,
        token,
      ];
      return (await launch(command, args).ended).stdout;
    };
    const until = (pattern, ...request) =>
      vi.waitFor(async () => expect(await get(...request)).toMatch(pattern), { timeout: 60_000, interval: 200 });

    const last = startPod(2);
    await until(/^200/, 2, container.startupProbe.httpGet);
    expect(await get(2, container.livenessProbe.httpGet)).toMatch(/^200/);
    expect(await get(2, container.readinessProbe.httpGet)).toMatch(/^503/);
    const running = [startPod(0), startPod(1), last];
    for (const index of pods.keys()) await until(/^200/, index, container.readinessProbe.httpGet);
    const metrics = { path: '/metrics', port: 'admin' };
    expect(await get(0, metrics)).toMatch(/^401/);
    await until(/task_network_bytes_total\{.*worker="2"\} [1-9]/, 0, metrics, secret.stringData.WATERSPOUT_ADMIN_TOKEN);

    running[1].child.kill('SIGTERM');
    const ended = await Promise.all(running.map((pod) => pod.ended));
    expect(ended.map(({ code }) => code)).toEqual([0, 143, 0]);
    const printed = ended.map(({ stdout }) => stdout).join('');
    const total = (word) =>
      [...printed.matchAll(new RegExp(`^${word} (\\d+)`, 'gm'))].reduce((sum, [, count]) => sum + Number(count), 0);
    expect(total('emitted')).toBeGreaterThan(0);
    expect(total('counted')).toBe(total('emitted'));
  },
  120_000,
);
