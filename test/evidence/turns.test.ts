import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveLiterature } from '../literature/support/services.ts';
import { LEADER, openTui } from '../support/terminal.ts';
import { createWorld, type World } from '../support/world.ts';
import { FALSE_WORDS, papers, TRUE_WORDS, WIDTH } from './papers.ts';

const cite = (words: string, page = 2) => `"${words}" [p. ${page}](${WIDTH}#page=${page})`;
const read = (page: number) => `orx paper 2101.00001 --page ${page} >/dev/null 2>&1`;
const INVENTED = 'arXiv:2113.00001';

/** A harness that runs each message that starts with "$ ", and answers any other by running `onNotice`. */
async function addAgent(world: World, name: string, onNotice: string) {
  const script = `#!/bin/sh
while message=$(orx hook next); do
  case $message in
    '$ '*) sh -c "\${message#??}" ;;
    *) ${onNotice} ;;
  esac | orx hook end
done`;
  world.write({ [name]: script }, world.bin);
  await world.ok(['harness', 'add', name, '--', join(world.bin, name)]);
}

const verdicts = async (world: World, argv: string[], options?) =>
  JSON.parse((await world.orx(['check', '--json', ...argv], options)).stdout).map(({ verdict }) => verdict);

const noticesTo = async (world: World, id: string) =>
  (await world.session(id)).transcript.filter(({ role }) => role === 'system').map(({ text }) => text);

async function settled(world: World, id: string, replies: number) {
  const progress = async () => {
    const { state, queued, transcript } = await world.session(id);
    return [state, queued, transcript.filter(({ role }) => role === 'assistant').length];
  };
  await expect.poll(progress).toEqual(['idle', 0, replies]);
}

test('a fault goes back to the agent before --print answers, at most twice, and then stays marked', async () => {
  const world = createWorld();
  await serveLiterature(world, papers);
  await addAgent(world, 'mending', `echo '${cite(TRUE_WORDS)}'`);
  await addAgent(world, 'stubborn', 'echo Done.');
  const mended = await world.ok(['--print', `$ ${read(2)}; echo '${cite(FALSE_WORDS)}'`, '--harness', 'mending']);
  expect(mended.stdout).toBe(`${cite(TRUE_WORDS)}\n`);

  const writes = `$ echo ${INVENTED} >"$ORX_ARTIFACTS_DIR/bad.md"; echo Done.`;
  const { code, stdout, stderr } = await world.orx(['--print', writes, '--harness', 'stubborn', '--json']);
  const { sessionId, findings, artifactsDir } = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(stderr).toContain('bad.md:1: invalid-id');
  expect(findings).toMatchObject([{ file: join(artifactsDir, 'bad.md'), line: 1, target: INVENTED }]);
  expect(await noticesTo(world, sessionId)).toEqual(
    ['1 of 2', '2 of 2'].map((round) => expect.stringContaining(round)),
  );

  await world.killSupervisor();
  const again = (prompt: string) => world.orx(['--print', prompt, '--session', sessionId]);
  expect((await again('$ echo Something else.')).code).toBe(1);
  expect((await world.session(sessionId)).marks).toContain('1 fault');
  expect(await noticesTo(world, sessionId)).toHaveLength(2);
  expect((await again('$ rm "$ORX_ARTIFACTS_DIR/bad.md"; echo Removed.')).code).toBe(0);
  expect((await world.session(sessionId)).marks).toEqual([]);
});

test('an agent may cite only what it was shown, or what a helper reported and passed', async () => {
  const world = createWorld({ 'README.md': 'A project.' });
  await serveLiterature(world, papers);
  const { id } = await world.agent();
  const depth = cite('Depth matters more than width', 3);
  const stdin = [`[${papers[0].title}](${WIDTH})`, cite(TRUE_WORDS), `[p. 2](${WIDTH}#page=2)`, depth].join('\n\n');
  const asAgent = () => verdicts(world, ['--stdin'], { as: id, stdin });
  expect(await verdicts(world, ['--stdin'], { stdin })).toEqual(['ok', 'ok', 'ok', 'ok']);
  expect(await asAgent()).toEqual(['unread', 'unread', 'unread', 'unread']);
  await world.ok(['discover', 'keyword', 'width'], { as: id });
  expect(await asAgent()).toEqual(['ok', 'unread', 'unread', 'unread']);
  await world.ok(['paper', '2101.00001', '--page', '2'], { as: id });
  expect(await asAgent()).toEqual(['ok', 'ok', 'ok', 'unread']);

  await addAgent(world, 'mending', `echo '${depth}'`);
  const task = `$ ${read(3)}; echo '${cite('Depth matters less than width', 3)}'`;
  await world.ok(['agent', 'spawn', task, '--harness', 'mending'], { as: id });
  await settled(world, id, 1);
  expect(await noticesTo(world, id)).toEqual([expect.stringContaining(depth)]);
  expect(await asAgent()).toEqual(['ok', 'ok', 'ok', 'ok']);
  expect((await world.orx(['export', 'README.md', 'out'], { as: id })).code).toBe(3);
});

test("a session is not blamed for another's report, and the findings view leads to the page", async () => {
  const world = createWorld();
  await serveLiterature(world, papers);
  await addAgent(world, 'stubborn', 'echo Done.');
  const start = async (prompt: string) => (await world.json(['session', 'new', prompt, '--harness', 'stubborn'])).id;
  const [first, second] = [world.gate('first'), world.gate('second')];
  const bystander = await start(`$ ${first.wait}; echo Nothing to report.`);
  await world.until(bystander, 'working');
  const written = join(world.home, 'written');
  const author = await start(
    `$ ${read(2)}; echo '${cite(TRUE_WORDS, 3)}' >"$ORX_ARTIFACTS_DIR/width.md"; touch ${written}; ${second.wait}; echo See width.md.`,
  );
  await expect.poll(() => existsSync(written)).toBe(true);
  first.open();
  await settled(world, bystander, 1);
  expect(await verdicts(world, ['--session', bystander])).toEqual([]);
  second.open();
  await settled(world, author, 3);
  expect(await verdicts(world, ['--session', author])).toEqual(['wrong-page']);

  expect(await world.orx(['check', 'width.md'])).toMatchObject({
    stdout: expect.stringContaining('width.md:1: wrong-page'),
    stderr: expect.stringContaining('artifacts folder'),
  });

  const tui = await openTui(world, ['up', '--session', author]);
  await tui.shows(/1 fault.*v see faults/s);
  tui.type(`${LEADER}v`);
  await tui.shows(/✗ wrong-page +width.md:1/);
  await tui.shows(/enter open/i);
  tui.type('\r');
  await tui.shows(/▌.*On every task we find/);
});
