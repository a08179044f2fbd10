import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTui } from '../support/terminal.ts';
import { createWorld } from '../support/world.ts';

const CURSOR = ['--harness', 'cursor', '--allow-runs', '2'];

function withStandIn(files?: Record<string, string>) {
  const world = createWorld(files);
  symlinkSync(join(import.meta.dirname, 'cursor-stand-in.mjs'), join(world.bin, 'cursor-agent'));
  const file = join(world.home, 'cursor.log');
  const log = () =>
    (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []).map((line) => JSON.parse(line));
  const addExperiment = async (command: string) => {
    await world.ok(['project', 'edit', '--run-command', command]);
    await world.ok(['create-experiment', '--title', 'base']);
  };
  return { world, log, addExperiment };
}

test('messages wait out dialogs and drafts, a long one survives an ignored Enter, and the latest chat resumes', async () => {
  const { world, log, addExperiment } = withStandIn({ 'a.txt': 'a' });
  await addExperiment('true');
  const { id, worktree } = await world.json(['session', 'new', ...CURSOR, 'launch and ask me'], {
    env: { STAND_IN_UNTRUSTED: '1' },
  });
  const tui = await openTui(world);
  expect((await world.until(id, 'needs-you')).detail).toContain('trust');
  tui.type('a');
  await expect
    .poll(() => world.session(id))
    .toMatchObject({ state: 'needs-you', detail: 'Cursor asks for permission.', queued: 1 });
  tui.type('y');
  await tui.shows('Echo: Run ');
  await world.until(id, 'idle');
  expect(log().flatMap(({ answered }) => answered ?? [])).toEqual(['a', 'y']);
  expect(log()[1].context).toContain(worktree);
  expect(world.git(['status', '--porcelain'], worktree)).toBe('');

  tui.type('half a thought');
  await tui.shows('→ half a thought');
  const long = 'word '.repeat(3000).trim();
  await world.ok(['session', 'send', id, long]);
  await tui.shows('1 queued');
  tui.type('\x15');
  await tui.shows('Echo: word word');
  expect(log().at(-1).prompt).toBe(long);

  await world.until(id, 'idle');
  tui.type('/new');
  await tui.shows('→ /new');
  tui.type('\r');
  await tui.shows('New chat');
  await world.ok(['session', 'send', id, 'fresh']);
  await tui.shows('Echo: fresh');
  await world.ok(['session', 'stop', id]);
  expect(existsSync(join(worktree, '.cursor'))).toBe(false);
  await world.ok(['session', 'send', id, 'resumed']);
  await tui.shows('Workspace Trust');
  tui.type('a');
  await tui.shows('Echo: resumed');
  const chatOf = (words: string) => log().find(({ prompt }) => prompt === words).chat;
  expect(chatOf('resumed')).toBe(chatOf('fresh'));
  expect(chatOf('fresh')).not.toBe(chatOf('launch and ask me'));
});

test("the project's own hooks are left alone, and status recovers when the end of a turn goes unreported", async () => {
  const hooks = JSON.stringify({ version: 1, hooks: {} });
  const { world } = withStandIn({ '.cursor/hooks.json': hooks });
  const { id, worktree } = await world.json(['session', 'new', ...CURSOR, 'forget']);
  await world.ok(['session', 'send', id, 'next']);
  await expect
    .poll(async () => (await world.session(id)).transcript.map(({ text }) => text), { interval: 500 })
    .toEqual(['forget', 'Echo: forget', 'next', 'Echo: next']);
  expect(world.git(['status', '--porcelain'], worktree)).toBe('');
  await world.ok(['session', 'stop', id]);
  expect(readdirSync(join(worktree, '.cursor'))).toEqual(['hooks.json']);
});

test("--print stays for a wake-up, keeps the user's denials, and exits 5 for a denied tool or a missing login", async () => {
  const { world, log, addExperiment } = withStandIn({ 'a.txt': 'a' });
  world.write(
    { '.cursor/cli-config.json': JSON.stringify({ permissions: { allow: ['Shell(ls)'], deny: ['Shell(rm)'] } }) },
    world.home,
  );
  await addExperiment('true');
  expect((await world.ok(['-p', 'launch', ...CURSOR])).stdout).toMatch(/^Echo: Run /);
  const [first, second] = log();
  expect(second.chat).toBe(first.chat);
  expect(first.flags.force).toBeUndefined();
  expect(first.permissions).toEqual({
    allow: expect.arrayContaining(['Shell(ls)', 'Shell(orx)']),
    deny: ['Shell(rm)'],
  });
  expect(await world.orx(['-p', 'train', ...CURSOR])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('shell(python3 train.py)'),
  });
  expect(await world.orx(['-p', 'no key', ...CURSOR])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('CURSOR_API_KEY'),
  });
});

test('a plain folder gets its instructions through a hook, and is left as it was', async () => {
  const { world, log } = withStandIn();
  await world.ok(['-p', 'hello', ...CURSOR]);
  expect(log()[0].context).toContain("You work directly in the project's folder");
  expect(readdirSync(world.project)).toEqual([]);
});

test('a spinner with new wording above an empty input box is not read as idle', async () => {
  const { world, log, addExperiment } = withStandIn({ 'a.txt': 'a' });
  await addExperiment('true');
  const { id } = await world.json(['session', 'new', ...CURSOR, 'launch slowly']);
  // By frame 100 it has spun for longer than a still screen takes to count as resting.
  await expect
    .poll(async () => (await world.ok(['session', 'screen', id])).stdout, { interval: 500 })
    .toMatch(/Pondering \d{3}\s+→ Add a follow-up/);
  expect(await world.session(id)).toMatchObject({ state: 'working', queued: 1 });
  world.gate().open();
  await expect.poll(() => log().map(({ prompt }) => prompt)).toEqual(['launch slowly', expect.stringMatching(/^Run /)]);
});
