import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examplesIn, expectRunsDone, runExample, withShellBaseline } from '../docs/examples.ts';
import { createLab } from '../runs/launching.ts';
import { linkSsh, useCluster } from './support/cluster.ts';
import { conformsAs, gateIn } from './support/conformance.ts';

const LOGIN_PORT = 22411;
const cluster = useCluster('slurm', [LOGIN_PORT, 22412]);
const SLURM_CONF = join(cluster, 'slurm.conf');

const slurm = (program, ...args) =>
  execFileSync(program, args, { env: { PATH: '/usr/bin', SLURM_CONF }, encoding: 'utf8' }).trim();
const jobIds = (runId) =>
  slurm('squeue', '-h', '-t', 'all', '-n', `orx-${runId}`, '-o', '%i').split('\n').filter(Boolean);

conformsAs('slurm', async ({ world }) => ({
  target: ['slurm', 'box', '--poll', '1'],
  link: await linkSsh(world, cluster, LOGIN_PORT),
  jobsOf: (runId) => jobIds(runId).length,
}));

/** Slurm on this machine. `programs` stand in front of the real ones. */
async function setUpHere(programs = {}) {
  const lab = await createLab();
  lab.world.env.SLURM_CONF = SLURM_CONF;
  lab.world.write(programs, lab.world.bin);
  await lab.world.ok([
    'compute',
    'set',
    'slurm',
    '--default',
    '--poll',
    '1',
    '--partition',
    'debug',
    '--flavor',
    'cpus=2,mem=1G',
  ]);
  return { lab, world: lab.world };
}

test('resources reach sbatch, the queue says why a job waits, and a banner is not a job id', async () => {
  const sbatch = '#!/bin/sh\necho "Maintenance on 12 March"; echo 2031; echo "$(/usr/bin/sbatch "$@");test"; echo 42\n';
  const { lab, world } = await setUpHere({ sbatch });
  const run = await lab.launch('true', ['--flavor', 'h100:2,time=2h']);
  await lab.waitsFor(run, /PartitionTimeLimit/);
  const [id] = jobIds(run.id);
  expect(await lab.current(run)).toMatchObject({
    status: 'queued',
    reason: `Slurm job ${id} waits: PartitionTimeLimit`,
  });
  expect(slurm('squeue', '-h', '-j', id, '-o', '%b %c %m %l %P')).toMatch(/gpu:h100:2 2 1G 2:00:00 debug$/);
  await world.ok(['exp', 'cancel', run.experimentId]);
  expect([(await lab.current(run)).status, slurm('squeue', '-h', '-n', `orx-${run.id}`)]).toEqual(['cancelled', '']);

  rmSync(join(world.bin, 'sbatch'));
  const refused = await lab.ended(await lab.launch('true', ['--flavor', 'b200:1']));
  expect(refused).toMatchObject({ status: 'failed', reason: expect.stringContaining('sbatch: error') });
});

test('with no accounting, a job that Slurm has forgotten is decided by its own files', async () => {
  const { lab, world } = await setUpHere();
  expect(() => execFileSync('sacct', { env: { PATH: '/usr/bin', SLURM_CONF }, stdio: 'ignore' })).toThrow();
  const gate = gateIn(world.home);
  const [finished, killed] = [
    await lab.launch(`echo up; ${gate.wait}; echo end`),
    await lab.launch('echo up; sleep 300'),
  ];
  for (const run of [finished, killed]) await lab.printed(run, 'up');
  await world.ok(['down']);
  gate.open();
  slurm('scancel', ...jobIds(killed.id));
  await expect
    .poll(() => [finished, killed].flatMap(({ id }) => jobIds(id)), { timeout: 150_000, interval: 500 })
    .toEqual([]);
  expect((await lab.ended(finished)).status).toBe('done');
  expect(lab.log(finished)).toBe('up\nend\n');
  expect(await lab.ended(killed)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('cancelled in Slurm'),
  });
});

test('a requeued job keeps its earlier log and files', async () => {
  const { lab } = await setUpHere();
  const run = await lab.launch(
    'if [ -e checkpoint ]; then echo resumed; else touch checkpoint; echo began; exec sleep 300; fi',
  );
  await lab.printed(run, 'began');
  const [id] = jobIds(run.id);
  slurm('scontrol', 'requeue', id);
  await lab.waitsFor(run, /waits: BeginTime/);
  slurm('scontrol', 'update', `job=${id}`, 'StartTime=now');
  expect((await lab.ended(run)).status).toBe('done');
  expect(lab.log(run)).toBe('began\nresumed\n');
});

test('a job is submitted once when sbatch is cut off, or its answer is lost', async () => {
  const sbatch = `#!/bin/sh
/usr/bin/sbatch "$@" >/dev/null; echo call >>"$HOME/calls"
until [ -e "$HOME/gate" ]; do sleep 0.1; done
echo 'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation' >&2; exit 1\n`;
  const { lab, world } = await setUpHere({ sbatch });
  const run = await lab.launch('echo once');
  await expect.poll(() => existsSync(join(world.home, 'calls'))).toBe(true);
  await world.killSupervisor();
  world.gate().open();
  expect((await lab.ended(run)).status).toBe('done');
  expect([lab.log(run), readFileSync(join(world.home, 'calls'), 'utf8')]).toEqual(['once\n', 'call\n']);
});

test("the manual's example works as written", async () => {
  const world = await withShellBaseline();
  await linkSsh(world, cluster, LOGIN_PORT);
  await runExample(world, examplesIn('compute.md', 'slurm').join(''));
  await expectRunsDone(world, 1);
  expect((await world.json(['runs']))[0].directory).toContain(`login-node:${cluster}/scratch/orx/`);
});
