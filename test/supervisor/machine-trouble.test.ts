// A full disk, a read-only disk, a clock that jumps, and a removed folder.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTui } from '../support/terminal.ts';
import { createWorld, orxProgram, type World } from '../support/world.ts';

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0;

/** Runs `orx projects`, and so the supervisor, with a small private disk as the data directory. */
function startOnOwnDisk(world: World, options: string) {
  mkdirSync(world.data);
  const script = `mount -t tmpfs -o ${options} none "$ORX_DATA_DIR" && exec "$@" projects`;
  return spawnSync('unshare', ['-rm', 'sh', '-c', script, 'sh', process.execPath, orxProgram], {
    env: world.env,
    encoding: 'utf8',
  });
}

test.runIf(canMount)(
  'on a full disk commands say so, panes go on, and a reply and a result are stored once there is room',
  async () => {
    const world = createWorld({ 'a.txt': 'a' });
    expect(startOnOwnDisk(world, 'size=8m').status).toBe(0);
    const gate = world.gate();
    const { id } = await world.agent();
    await world.ok(['project', 'edit', '--run-command', gate.wait]);
    await world.ok(['create-experiment', '--title', 'base']);
    await world.ok(['exp', 'run', 'base']);
    await world.ok(['session', 'send', id, `$ ${gate.wait}; echo precious`]);
    await world.until(id, 'working');
    await expect.poll(() => world.json(['runs'])).toMatchObject([{ status: 'running' }]);
    await world.ok(['session', 'new', '--harness', 'shell']);
    const tui = await openTui(world);
    await tui.shows(/┃[$#]/);
    tui.type('cat /dev/zero >filler; echo full-$((1 + 1))\r');
    await tui.shows('full-2');

    expect(await world.orx(['session', 'send', id, 'x'.repeat(100_000)])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('The disk is full'),
    });
    gate.open();
    await tui.shows('The disk is full');
    tui.type('rm filler; echo free-$((1 + 2))\r');
    await tui.shows('free-3');
    expect((await world.until(id, 'idle')).transcript.map(({ text }) => text)).toEqual([expect.anything(), 'precious']);
    await expect.poll(() => world.json(['runs'])).toMatchObject([{ status: 'done' }]);
  },
);

test.runIf(canMount)('a read-only data directory is named', () => {
  const world = createWorld();
  expect(startOnOwnDisk(world, 'ro')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/data directory.*read-only.*ORX_DATA_DIR/),
  });
});

test.each([-1, 1])(
  'a clock that jumps by %d year loses no message, run or wake-up, and puts nobody to sleep',
  async (years) => {
    const world = createWorld({ 'a.txt': 'a' });
    const [offset, clock] = [join(world.home, 'offset'), join(world.home, 'clock.cjs')];
    writeFileSync(offset, '0');
    writeFileSync(
      clock,
      `const now = Date.now; Date.now = () => now() + Number(require('fs').readFileSync(${JSON.stringify(offset)}, 'utf8'));`,
    );
    await world.ok(['projects'], { env: { NODE_OPTIONS: `--require ${clock}` } });
    const gate = world.gate();
    const { id, pid } = await world.agent(['--allow-runs', '2']);
    await world.ok(['project', 'edit', '--run-command', gate.wait]);
    await world.ok(['create-experiment', '--title', 'base']);
    const first = await world.json(['exp', 'run', 'base', '--timeout', '1h'], { as: id });

    writeFileSync(offset, String(years * 365 * 86_400_000));
    await world.ok(['session', 'send', id, 'hello']);
    gate.open();
    await expect.poll(() => world.heard(id)).toEqual(['hello', expect.stringContaining(first.id)]);
    const second = await world.json(['exp', 'run', 'base', '--no-wake'], { as: id });
    await expect.poll(() => world.json(['runs'])).toMatchObject([{ status: 'done' }, { status: 'done' }]);
    expect((await world.ok(['exp', 'wait', '--project'], { as: id })).stdout).toBe(`${second.id} done\n`);
    expect(await world.session(id)).toMatchObject({ pid });
  },
);

test('a command from a folder that was removed says so', () => {
  const world = createWorld();
  const result = spawnSync(
    'sh',
    ['-c', 'mkdir gone && cd gone && rmdir ../gone && exec "$@" runs', 'sh', process.execPath, orxProgram],
    { cwd: world.home, env: world.env, encoding: 'utf8' },
  );
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('folder has been removed') });
});

test('a session whose worktree holds a read-only folder, as a Go cache does, is deleted', async () => {
  const world = createWorld({ '.gitignore': 'cache' });
  // Root would remove the folder whatever its mode.
  const asAnyUser = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
  const startup = spawnSync('env', [...asAnyUser, process.execPath, orxProgram, 'projects'], { env: world.env });
  expect(startup.status).toBe(0);
  const { id, worktree } = await world.agent();
  world.write({ 'cache/module/file': '' }, worktree);
  chmodSync(join(worktree, 'cache/module'), 0o555);
  await world.ok(['session', 'delete', id, '--force']);
  expect(existsSync(worktree)).toBe(false);
});
