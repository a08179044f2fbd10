import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { examplesIn, expectRunsDone, runExample, withShellBaseline } from '../docs/examples.ts';
import { createLink, useCluster } from './support/cluster.ts';
import { conformsAs } from './support/conformance.ts';
import { clusterCache } from './support/namespaces.mjs';

const PORT = 26443;
const IMAGE = 'localhost/busybox:1';
const [example] = examplesIn('compute.md', 'k8s');
const exampleImage = /--image (\S+)/.exec(example)[1];
const cluster = useCluster('kubernetes', [PORT, `docker.io/${exampleImage}`]);
const program = join(clusterCache, 'kubernetes/bin/kubectl');

const kubectl = (...args) =>
  execFileSync(program, args, { env: { HOME: cluster, KUBECONFIG: join(cluster, 'kubeconfig') }, encoding: 'utf8' });
const heldFor = (runId) =>
  kubectl('get', 'jobs,pods', '-o', 'name')
    .split('\n')
    .filter((name) => name.includes(runId));

afterAll(() => void kubectl('delete', 'jobs', '--all', '--all-namespaces', '--cascade=foreground', '--timeout=60s'));

/** The folder that it mounts lets a test signal to a run. */
const manifestWith = (shared, container = '') => `apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  template:
    spec:
      volumes: [{name: shared, hostPath: {path: ${shared}}}]
      containers:
        - {name: train, image: replaced-by-the-flag, volumeMounts: [{name: shared, mountPath: ${shared}}], ${container}}
`;

const setUp = conformsAs('k8s', async ({ world }) => {
  const link = await createLink(PORT);
  const shared = join(world.home, 'shared');
  mkdirSync(shared);
  symlinkSync(program, join(world.bin, 'kubectl'));
  world.write(
    { '.kube/config': readFileSync(join(cluster, 'kubeconfig'), 'utf8').replace(`:${PORT}`, `:${link.port}`) },
    world.home,
  );
  world.commit({ 'job.yaml': manifestWith(shared), 'never.yaml': manifestWith(shared, 'imagePullPolicy: Never') });
  return {
    target: ['k8s', '--image', IMAGE, '--manifest', 'job.yaml'],
    link,
    shared,
    jobsOf: (runId) => heldFor(runId).filter((name) => name.startsWith('pod/')).length,
    isThrowaway: true,
  };
});

test('a Job says why it waits or cannot start, and is cleaned up however it ends', async () => {
  const { lab, world } = await setUp();
  kubectl('label', 'node', 'localhost', 'nvidia.com/gpu.product=NVIDIA-H100-80GB-HBM3');
  const waiting = await lab.launch('true', ['--manifest', '', '--flavor', 'h100:2,cpus=1,mem=1G']);
  const imageless = await lab.launch('true', ['--manifest', 'never.yaml', '--image', 'localhost/absent:1']);
  const finished = await lab.launch('true');
  await lab.waitsFor(waiting, /Insufficient nvidia.com\/gpu/);
  expect(JSON.parse(kubectl('get', 'job', `orx-${waiting.id}`, '-o', 'json')).spec.template.spec).toMatchObject({
    nodeSelector: { 'nvidia.com/gpu.product': 'NVIDIA-H100-80GB-HBM3' },
    containers: [
      { image: IMAGE, resources: { limits: { 'nvidia.com/gpu': '2', memory: '1Gi' }, requests: { cpu: '1' } } },
    ],
  });
  await world.ok(['exp', 'cancel', waiting.experimentId]);
  expect(await lab.ended(imageless)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('image cannot be pulled'),
  });
  expect((await lab.ended(finished)).status).toBe('done');
  await expect.poll(() => [waiting, imageless, finished].flatMap(({ id }) => heldFor(id))).toEqual([]);
});

test("a pod that ends while no supervisor runs still gives its log, and the cluster's reason", async () => {
  const { lab, world, shared } = await setUp();
  const run = await lab.launch(`echo up; until [ -e ${shared}/gate ]; do sleep 0.1; done; echo unseen; sleep 300`);
  await lab.printed(run, 'up');
  await world.ok(['down']);
  world.write({ gate: '' }, shared);
  const pod = heldFor(run.id).find((name) => name.startsWith('pod/'));
  await expect.poll(() => kubectl('logs', pod)).toContain(btoa('unseen\n'));
  try {
    kubectl('exec', pod, '--', 'kill', '1');
  } catch (error) {
    // The container can end before the command that ended it has returned.
    if (error.status !== 137) throw error;
  }
  await expect.poll(() => kubectl('get', pod, '-o', 'jsonpath={.status.phase}')).toBe('Failed');
  expect(await lab.ended(run)).toMatchObject({ status: 'failed', reason: expect.stringContaining('its pod ended') });
  expect(lab.log(run)).toBe('up\nunseen\n');
});

test("the manual's examples work as written, also for a pod with no manifest", async () => {
  const world = await withShellBaseline({ 'deploy/job.yaml': manifestWith(cluster) });
  symlinkSync(program, join(world.bin, 'kubectl'));
  world.env.KUBECONFIG = join(cluster, 'kubeconfig');
  kubectl('create', 'namespace', 'research');
  kubectl('label', '--overwrite', 'node', 'localhost', 'nvidia.com/gpu.product=NVIDIA-H100-80GB-HBM3');
  kubectl(
    'patch',
    'node',
    'localhost',
    '--subresource=status',
    '--patch={"status":{"capacity":{"nvidia.com/gpu":"2"}}}',
  );
  await runExample(world, example);
  await expectRunsDone(world, 2);
});
