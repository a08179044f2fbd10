// Oversized and hostile input meets a supervisor that has a cap on its processor time, and whose peak memory is read.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openPaths } from '../../source/platform/paths.ts';
import { createStudy } from '../experiments/study.ts';
import { writePdf } from '../literature/support/pdf.ts';
import { serveLiterature } from '../literature/support/services.ts';
import { createWorld, orxProgram, type World } from '../support/world.ts';

const CPU_SECONDS = 40;
const MB = 2 ** 20;

/** Returns the check that this same supervisor still runs, and has stayed under a size. */
async function capSupervisor(world: World) {
  await world.ok(['down']);
  const argv = ['-c', `ulimit -t ${CPU_SECONDS} && exec "$@" projects`, 'sh', process.execPath, orxProgram];
  expect(spawnSync('sh', argv, { env: world.env }).status).toBe(0);
  const pid = await world.supervisorPid();
  return async (megabytes: number) => {
    expect(await world.supervisorPid()).toBe(pid);
    expect(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024).toBeLessThan(
      megabytes,
    );
  };
}

const refuses = async (world: World, argv: string[], words: string, stdin?: string) =>
  expect(await world.orx(argv, { stdin })).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });

const onLinux = test.runIf(existsSync('/proc/self'));

onLinux('messages, files and requests past their limits are refused before they are held', async () => {
  const world = createWorld();
  await serveLiterature(world);
  const staysUnder = await capSupervisor(world);
  const { id } = await world.agent();
  await refuses(world, ['session', 'send', id, '--stdin'], 'at most 4 MB', 'x'.repeat(5 * MB));
  await refuses(world, ['session', 'send', id, '--stdin'], 'limit of 16 MB', 'x'.repeat(17 * MB));
  world.write({ 'huge.pdf': '', 'huge.md': '', 'long.pdf': writePdf(Array(5001).fill('')) });
  for (const name of ['huge.pdf', 'huge.md']) truncateSync(join(world.project, name), 8000 * MB);
  await refuses(world, ['paper', 'huge.pdf'], 'limit of 100 MB');
  await refuses(world, ['paper', 'long.pdf'], 'limit of 5000');
  await refuses(world, ['check', 'huge.md'], 'limit of 4 MB');
  await refuses(world, ['check', '--stdin'], 'limit of 20000 citations', 'arXiv:2113.00001 '.repeat(20_001));
  await staysUnder(350);

  const socket = connect(openPaths(world.env).socket).on('error', () => {});
  socket.write(Buffer.alloc(129 * MB, 'x'));
  await once(socket, 'close').catch(() => {});
  await staysUnder(550);
});

onLinux('a text cites from a bibliography of many megabytes, up to the limit', async () => {
  const world = createWorld();
  const staysUnder = await capSupervisor(world);
  const entry = (index: number) => `@misc{key${index}, abstract = {${'word '.repeat(200)}}, eprint = {2113.00001}}\n`;
  world.write({
    'all.bib': Array.from({ length: 15_000 }, (_, index) => entry(index)).join(''),
    'paper.tex': '\\cite{key14999}\n\\bibliography{all}',
  });
  expect((await world.orx(['check', 'paper.tex'])).stdout).toContain('invalid-id: key14999');
  truncateSync(join(world.project, 'all.bib'), 8000 * MB);
  await refuses(world, ['check', 'paper.tex'], 'limit of 20 MB');
  await staysUnder(350);
});

onLinux('a small file that unfolds to gigabytes is refused, and the next one is read', async () => {
  const world = createWorld();
  await serveLiterature(world);
  const staysUnder = await capSupervisor(world);
  const bomb = deflateSync(Buffer.alloc(600 * MB, ' '), { level: 1 });
  world.write({ 'bomb.pdf': writePdf([''], bomb), 'good.pdf': writePdf(['Some words']) });
  await refuses(world, ['paper', 'bomb.pdf'], 'limit of 512 MB of memory');
  expect((await world.ok(['paper', 'good.pdf'])).stdout).toContain('Some words');
  await refuses(world, ['check', '--stdin'], 'limit of 256 MB of memory', `${'> '.repeat(200_000)}x`);
  expect((await world.orx(['check', '--stdin'], { stdin: 'arXiv:2113.00001' })).stdout).toContain('invalid-id');
  await staysUnder(800);
});

onLinux('a log of one endless line, a pasted log and a huge diff are read in bounded memory', async () => {
  const { world, node, run } = await createStudy({
    'job.sh': 'head -c 200000000 /dev/zero | tr "\\0" x; printf "\\nloss: 0.5\\n"',
  });
  const staysUnder = await capSupervisor(world);
  await node('baseline');
  expect((await run('baseline')).said).toContain('loss is 0.5 (log line 2)');
  expect((await world.ok(['logs', 'baseline', '--grep', 'loss'])).stdout).toBe('2:loss: 0.5\n');

  const log = '[12:00:00] [INFO] step_1 train_loss=0.5 lr=[0.001, 0.01] * eta (s)\n'.repeat(15_000);
  expect((await world.orx(['check', '--stdin'], { stdin: `${log}arXiv:2113.00001` })).stdout).toContain(
    'stdin:15001: invalid-id',
  );

  const { id, worktree } = await world.agent();
  world.write({ 'job.sh': `${'generated '.repeat(100)}\n`.repeat(100_000) }, worktree);
  expect((await world.ok(['session', 'diff', id])).stdout.slice(-300)).toContain('Only the first 4 MB are shown');
  await staysUnder(350);
});

test.runIf(process.getuid?.() === 0)(
  "another user reaches neither the socket, a session's pipes nor the store",
  async () => {
    const world = createWorld();
    const { id } = await world.agent();
    chmodSync(world.home, 0o755);
    const asNobody = (...paths: string[]) =>
      paths.filter((path) => spawnSync('test', ['-r', path], { uid: 65_534, gid: 65_534 }).status === 0);
    const kept = [openPaths(world.env).socket, join(world.data, 'sessions', id, 'spool'), join(world.data, 'orx.db')];
    expect(kept.filter(existsSync)).toEqual(kept);
    expect(asNobody(world.project, ...kept, ...readdirSync(world.data).map((name) => join(world.data, name)))).toEqual([
      world.project,
    ]);
  },
);
