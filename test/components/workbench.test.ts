// The built TUI, through a real pty.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LEADER, openTui, Terminal } from '../support/terminal.ts';
import { createWorld, orxProgram } from '../support/world.ts';

test('with no agent the first screen says how to install one, and offers a shell and the demo', async () => {
  const tui = await openTui(createWorld(), [], { columns: 80, rows: 24, env: { NO_COLOR: '1', CI: 'true' } });
  await tui.shows(/No coding agent is installed.*npm install -g.*open a shell.*watch the demo/s);
  expect(tui.text).not.toContain('Sessions');
  expect(tui.raw).not.toMatch(/\x1b\[[34]\dm/);
  tui.type('t');
  await tui.shows('┃$');
  tui.type('echo $((6 * 7))\r');
  await tui.shows('┃42');
});

test('the form starts a session with its allowance and prompt', async () => {
  const world = createWorld({ 'a.txt': 'a' });
  await world.addHarness();
  const tui = await openTui(world);
  await tui.shows('Agents found: scripted');
  tui.type('n');
  await tui.shows(/Agent +scripted.*› Prompt/s);
  tui.type('find the 最佳 rate\x1b[A\x1b[A\x1b[C\x1b[C\r');
  await tui.shows('heard: find the 最佳 rate');
  expect(await world.json(['session', 'list'])).toMatchObject([{ title: 'find the 最佳 rate', allowance: 5 }]);
});

test('panes split, zoom and close, and come back after a detach and a killed supervisor', async () => {
  const world = createWorld();
  for (const title of ['alpha', 'beta', 'gamma', 'delta'])
    await world.ok(['session', 'new', '--harness', 'shell', '--title', title]);
  const tui = await openTui(world, [], { columns: 200, rows: 50 });
  tui.type(`${LEADER}1${LEADER}|${LEADER}-${LEADER}\t${LEADER}-${LEADER}|`);
  await tui.shows('There are already 4 panes.');
  const titles = (text: string) => text.match(/[╭┏] \d \w+/g)?.sort();
  expect(titles(tui.text)).toHaveLength(4);
  tui.type(`${LEADER}z`);
  await expect.poll(() => titles(tui.text)).toHaveLength(1);
  tui.type(`${LEADER}z${LEADER}x\x1b1echo in-$((1 + 1))\r`);
  await tui.shows(/┏ 1 alpha.*in-2/s);
  const before = titles(tui.text);
  expect(before).toHaveLength(3);
  tui.type(`${LEADER}q`);
  await tui.shows('Detached.');

  const again = await openTui(world, [], { columns: 200, rows: 50 });
  await again.shows('in-2');
  expect(titles(again.text)).toEqual(before);
  await world.killSupervisor();
  await again.shows('alpha · shell · sleeping');
  again.type(' ');
  await again.shows('alpha · shell · idle');
  await world.ok(['down']);
  await again.shows('The supervisor was stopped.');
});

test('the leader can be rebound, and the hints follow', async () => {
  const world = createWorld();
  await world.ok(['session', 'new', '--harness', 'shell']);
  const tui = await openTui(world);
  await world.ok(['config', 'set', 'leader', 'ctrl+a']);
  await tui.shows('^A menu');
  expect(tui.text).not.toContain('^]');
  tui.type('\x01q');
  expect(await tui.exited).toBe(0);
});

test('the command bar completes, remembers, reports errors, and cancels a slow command', async () => {
  const world = createWorld({ 'a.txt': 'a' });
  const { id } = await world.agent();
  await world.ok(['project', 'edit', '--run-command', world.gate().wait]);
  await world.ok(['create-experiment', '--title', 'base']);
  await world.ok(['exp', 'run', 'base']);
  const tui = await openTui(world);
  tui.command("ses\tsen\t\twhat's next?");
  await expect.poll(() => world.heard(id)).toEqual(["what's next?"]);
  tui.type(`${LEADER}:\x1b[A\r`);
  await expect.poll(() => world.heard(id)).toHaveLength(2);
  tui.command('session show nothing');
  await tui.shows('No session matches "nothing"');
  tui.command('help session');
  await tui.shows('session unarchive');
  tui.type('q');
  tui.command('exp wait base');
  await tui.shows('⋯ exp wait base');
  tui.type(`${LEADER}c`);
  await tui.shows('Cancelled.');
});

test('a run beyond the allowance is approved with one key, and an unwatched session is marked and rings', async () => {
  const world = createWorld({ 'a.txt': 'a' });
  const asker = await world.agent(['--title', 'asker']);
  await world.agent(['--title', 'watched']);
  await world.ok(['project', 'edit', '--run-command', 'echo trained']);
  await world.ok(['create-experiment', '--title', 'base']);
  const tui = await openTui(world);
  await world.ok(['session', 'send', asker.id, 'hello']);
  await tui.shows('* asker');
  expect(tui.raw).toContain('\x1b]9;orx: "asker" finished\x07');

  const run = await world.json(['exp', 'run', 'base'], { as: asker.id });
  await tui.shows('1 needs you');
  tui.type(`${LEADER}a`);
  await tui.shows(new RegExp(`Commit +${run.commit.slice(0, 12)}.*echo trained.*local`, 's'));
  tui.type('y');
  await expect.poll(() => world.heard(asker.id).at(-1)).toContain('trained');
  await tui.hides('* asker');

  await world.ok(['exp', 'run', 'base'], { as: asker.id });
  await tui.shows('1 needs you');
  tui.type(`${LEADER}aA`);
  await tui.shows(/┏ 1 asker.*later runs are allowed/s);
  await expect.poll(() => world.heard(asker.id)).toHaveLength(3);
  expect(await world.until(asker.id, 'idle')).toMatchObject({ allowance: 'all' });

  tui.type('\x1b[O');
  await world.ok(['session', 'send', asker.id, 'while the window is in the background']);
  await tui.shows('* asker');
  tui.type('\x1b[I');
  await tui.hides('* asker');
});

test('fifty sessions and a streaming pane never clear an 80x24 screen, and a 1x1 terminal is survived', async () => {
  const world = createWorld();
  await world.ok(['harness', 'add', 'brief', '--', 'true']);
  for (let batch = 0; batch < 7; batch++)
    await Promise.all(Array.from({ length: 7 }, () => world.ok(['session', 'new', '--harness', 'brief'])));
  await world.ok(['session', 'new', '--harness', 'shell']);
  const tui = await openTui(world, [], { columns: 80, rows: 24 });
  await tui.shows('┃$');
  tui.type('seq 200000; clear; echo the-$((1 + 1))nd\r');
  await tui.shows('the-2nd');
  expect(tui.text).toMatch(/Sessions \d+-50\/50/);
  expect(tui.raw).not.toMatch(/\x1b\[[23]J|\x1bc|\n/);

  tui.pty.resize(1, 1);
  await expect.poll(() => tui.raw).toContain('\x1b[1XT');
  tui.pty.resize(80, 24);
  tui.type('echo back-$((1 + 2))\r');
  await tui.shows('back-3');
});

test('a client that stops reading holds up nobody else, and catches up', async () => {
  const world = createWorld();
  await world.ok(['session', 'new', '--harness', 'shell']);
  const [stalled, lively] = [await openTui(world), await openTui(world)];
  stalled.pty.kill('SIGSTOP');
  await lively.shows('┃$');
  lively.type('head -c 8000000 /dev/urandom | base64; echo the-$((1 + 1))nd\r');
  await lively.shows('the-2nd');
  stalled.pty.kill('SIGCONT');
  await stalled.shows('the-2nd');
});

const lacksTmux = Boolean(spawnSync('tmux', ['-V']).error);

test.skipIf(lacksTmux)("under tmux, where it is installed, a copy reaches tmux's buffer with no setting", async () => {
  const world = createWorld();
  const tmux = ['-u', '-S', join(world.home, 'tmux'), '-f', '/dev/null'];
  const ask = (...args: string[]) => spawnSync('tmux', [...tmux, ...args], { env: world.env, encoding: 'utf8' }).stdout;
  const tui = new Terminal(world, ['tmux', ...tmux, 'new-session', process.execPath, orxProgram]);
  world.cleanups.push(() => ask('kill-server'));
  await tui.shows('open a shell');
  tui.type('?y');
  await expect.poll(() => ask('show-buffer')).toMatch(/^In a session every key goes to the agent/);
});
