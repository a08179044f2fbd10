import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examplesIn, expectRunsDone, runExample, withShellBaseline } from '../docs/examples.ts';
import { createLab } from '../runs/launching.ts';
import { Terminal } from '../support/terminal.ts';
import { orxProgram } from '../support/world.ts';
import { linkSsh, useCluster } from './support/cluster.ts';
import { conformsAs, gateIn } from './support/conformance.ts';

const [BY_KEY, BY_CODE] = [22401, 22402];
const cluster = useCluster('sshd', [BY_KEY, BY_CODE]);

const setUp = conformsAs('ssh', async ({ world }) => ({
  target: ['ssh', 'box', '--directory', `~/it's $(a) place`],
  link: await linkSsh(world, cluster, BY_KEY),
}));

test('more runs than sshd allows sessions share one connection, and one whose wrapper is killed is settled', async () => {
  const { lab, world, link } = await setUp();
  const gate = gateIn(world.home);
  const first = await lab.launch(`echo up; ${gate.wait}`);
  const all = [first];
  while (all.length < 12) all.push(await world.json(['exp', 'run', first.experimentId, '--force']));
  for (const run of all) await lab.printed(run, 'up');
  const lost = await lab.launch('echo up; kill -KILL $(cat ../claim); sleep 300');
  expect(await lab.ended(lost)).toMatchObject({ status: 'failed', reason: expect.stringContaining('vanished') });
  gate.open();
  await expect.poll(async () => (await world.json(['runs'])).filter(({ status }) => status === 'done').length).toBe(12);
  expect(link).toMatchObject({ connections: 1 });
});

test('a cancel while the host is unreachable stands, and is carried out when it is back', async () => {
  const { lab, world, link } = await setUp();
  const run = await lab.launch('echo up; sleep 300');
  await lab.printed(run, 'up');
  link.cut();
  expect(await world.orx(['exp', 'cancel', run.experimentId])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('will be cancelled'),
  });
  expect((await world.orx(['compute', 'check'])).code).toBe(4);
  link.mend();
  expect((await lab.ended(run)).status).toBe('cancelled');
  await world.ok(['compute', 'check']);
});

test('a host that asks for a code is logged in to once, by the person, and never again by orx', async () => {
  const lab = await createLab();
  const { world } = lab;
  const link = await linkSsh(world, cluster, BY_CODE);
  await world.ok(['compute', 'set', 'ssh', 'box', '--default']);
  async function logIn() {
    const terminal = new Terminal(world, [process.execPath, orxProgram, 'compute', 'login', 'box']);
    await terminal.shows('password:');
    terminal.type('314159\r');
    expect(await terminal.exited).toBe(0);
  }
  const gate = gateIn(world.home);
  const first = await lab.launch(`echo up; ${gate.wait}`);
  await lab.waitsFor(first, /needs a login.*orx compute login box/);
  await logIn();
  await lab.printed(first, 'up');
  expect((await lab.ended(await lab.launch('true'))).status).toBe('done');
  await world.killSupervisor();
  expect((await lab.ended(await lab.launch('true'))).status).toBe('done');
  // One attempt with the key alone, and the person's.
  expect(link.connections).toBe(2);

  link.cut();
  link.mend();
  const queued = await lab.launch('echo later');
  for (const run of [first, queued]) await lab.waitsFor(run, /needs a login/);
  await world.killSupervisor();
  expect((await world.orx(['compute', 'check'])).code).toBe(5);
  expect([(await lab.current(queued)).status, link.connections]).toEqual(['queued', 2]);
  await logIn();
  gate.open();
  for (const run of [first, queued]) expect((await lab.ended(run)).status).toBe('done');
  expect(readFileSync(join(cluster, 'sshd.log'), 'utf8').match(/Accepted password/g)).toHaveLength(2);
});

test("the manual's examples work as written", async () => {
  const world = await withShellBaseline();
  await linkSsh(world, cluster, BY_KEY);
  world.write({ 'venv/bin/activate': 'export VIRTUAL_ENV=venv' }, cluster);
  world.env.HF_TOKEN = 'not-a-real-token';
  expect(await runExample(world, examplesIn('compute.md', 'ssh').join(''))).toMatch(/ssh box +ok[\s\S]*Logged in/);
  await world.ok(['exp', 'run', 'baseline']);
  await expectRunsDone(world, 1);
});
