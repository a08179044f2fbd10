import { rmSync } from 'node:fs';
import { request } from 'undici';
import { expect, test } from 'vitest';
import { examplesIn, expectRunsDone, runExample, withShellBaseline } from '../docs/examples.ts';
import { createLink, useCluster } from './support/cluster.ts';
import { commandLines, conformsAs } from './support/conformance.ts';

const PORT = 8265;
const TOKEN = '0123456789abcdef0123456789abcdef';
useCluster('ray', [PORT, TOKEN]);

const api = (path, method = 'GET') =>
  request(`http://127.0.0.1:${PORT}/api/${path}`, { method, headers: { authorization: `Bearer ${TOKEN}` } });

const setUp = conformsAs('ray', async ({ world }) => {
  const link = await createLink(PORT);
  Object.assign(world.env, { RAY_ADDRESS: `http://127.0.0.1:${link.port}`, RAY_AUTH_TOKEN: TOKEN });
  return {
    target: ['ray', '--directory', `${world.home}/remote`],
    link,
    jobsOf: async (runId) =>
      (await (await api('jobs/')).body.json()).filter((job) => job.submission_id?.includes(runId)).length,
  };
});

test('a job says what it waits for, and one that is stopped in Ray keeps its log', async () => {
  const { lab, world } = await setUp();
  const [waiting, stopped] = [await lab.launch('true', ['--flavor', 'h100:8']), await lab.launch('echo up; sleep 300')];
  await lab.waitsFor(waiting, /waits in Ray.*resources/);
  await world.ok(['exp', 'cancel', waiting.experimentId]);
  expect((await lab.current(waiting)).status).toBe('cancelled');
  await lab.printed(stopped, 'up');
  await api(`jobs/orx-${stopped.id}/stop`, 'POST');
  expect(await lab.ended(stopped)).toMatchObject({ status: 'failed', reason: expect.stringContaining('stopped') });
  expect(lab.log(stopped)).toMatch(/^up\n/);

  const denied = await lab.launch('true', [], { env: { RAY_AUTH_TOKEN: 'wrong' } });
  expect(await lab.ended(denied)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('refused the token'),
  });
});

test("a job whose supervisor in Ray dies fails with Ray's cause, keeps its log and leaves no process", async () => {
  const { lab } = await setUp();
  const nap = `sleep 8${Math.floor(Math.random() * 1e6)}`;
  const findActor = 'pid=$$; until ps -o comm= -p $pid | grep -q ^ray::; do pid=$(ps -o ppid= -p $pid); done';
  const run = await lab.launch(`echo up; ${findActor}; kill -KILL $pid; ${nap}`);
  const { status, reason } = await lab.ended(run);
  expect(status).toBe('failed');
  expect(reason).toMatch(/^Ray: Job supervisor actor died: Worker unexpectedly exits.*SIGSEGV/);
  expect(lab.log(run)).toMatch(/^up\n/);
  expect(commandLines().filter((line) => line.includes(nap))).toEqual([]);
});

test("the run's own Ray tasks import the snapshot's modules", async () => {
  const { lab } = await setUp({
    'model.py': 'def score():\n    return 42\n',
    'train.py': "import ray, model\nray.init()\nprint('score', ray.get(ray.remote(lambda: model.score()).remote()))\n",
  });
  const run = await lab.launch('python train.py');
  expect((await lab.ended(run)).status, lab.log(run)).toBe('done');
  expect(lab.log(run)).toContain('score 42');
});

test("the manual's example works as written", async () => {
  const world = await withShellBaseline();
  world.env.RAY_AUTH_TOKEN = TOKEN;
  await runExample(world, examplesIn('compute.md', 'ray').join(''));
  await expectRunsDone(world, 1);
  rmSync((await world.json(['runs']))[0].directory.replace(/^.*:|\/work$/g, ''), { recursive: true });
});
