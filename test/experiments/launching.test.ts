import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';
import { createStudy } from './study.ts';

const failure = (code: number, message: string | RegExp) => ({ code, stderr: expect.stringMatching(message) });

test('no git, no commit, no run command and an unknown id each get a message that names the fix', async () => {
  const world = createWorld();
  const create = () => world.orx(['create-experiment', '--title', 'baseline']);
  expect(await create()).toMatchObject(failure(1, 'git init'));
  world.git(['init']);
  expect(await create()).toMatchObject(failure(1, 'Commit your code'));
  world.commit({ 'job.sh': '' });
  expect((await create()).stdout).toMatch('git switch orx/baseline');
  expect(world.git(['branch', '--show-current'])).toBe('trunk');
  const attempts: [string, ReturnType<typeof failure>][] = [
    ['exp run baseline', failure(2, 'project edit --run-command')],
    ['exp status baselin', failure(1, 'Did you mean `baseline`')],
    ['exp wait baseline', failure(1, 'orx exp run baseline')],
    ['logs 00000', failure(1, '`orx runs` lists them')],
    ['exp compare', failure(2, 'project edit --metric')],
  ];
  for (const [line, expected] of attempts) expect(await world.orx(line.split(' '))).toMatchObject(expected);
});

test('any title gives a valid branch of its own, and is kept as typed', async () => {
  const world = createWorld({ 'job.sh': '' });
  world.git(['branch', 'orx/experiment/mine']);
  const titles = ['学习率 扫描', '🔥', 'a/b..c.lock', ' -x\x1b[2J "q" '].flatMap((title) => [title, title]);
  const nodes = await Promise.all(titles.map((title) => world.json(['create-experiment', '--title', title])));
  expect(nodes.map(({ title }) => title)).toEqual(titles);
  expect(new Set(nodes.map(({ branch }) => world.git(['rev-parse', '--symbolic-full-name', branch]))).size).toBe(8);
  expect(nodes.filter(({ parentId }) => parentId === null)).toHaveLength(1);
  expect((await world.ok(['project', 'view'])).stdout).not.toMatch('\x1b');

  await world.ok(['exp', 'desc', nodes[0].id, '--stdin'], { stdin: 'Why\r\nand how\n' });
  expect((await world.ok(['exp', 'desc', nodes[0].slug])).stdout).toBe('Why\nand how\n');
});

test('an agent is refused a run that leaves out its work or changes nothing, and is told who holds a branch', async () => {
  const { world, node } = await createStudy();
  const { commit } = await node('baseline');
  await node('idea');
  const [one, two] = await Promise.all([world.agent(['--allow-runs', 'all']), world.agent(['--allow-runs', 'all'])]);
  const launch = (slug: string, as: string, ...flags: string[]) =>
    world.orx(['exp', 'run', slug, '--no-wake', ...flags], { as });
  expect(await launch('idea', one.id)).toMatchObject(failure(3, 'does not differ from its parent baseline'));
  world.commit({ 'stray.txt': 'x' }, one.worktree);
  expect(await launch('baseline', one.id)).toMatchObject(failure(3, '1 commit on your detached HEAD'));

  world.git(['switch', 'orx/baseline'], one.worktree);
  world.write({ 'job.sh': 'echo "loss: 9"' }, two.worktree);
  expect(await launch('baseline', two.id)).toMatchObject(
    failure(
      3,
      new RegExp(`${commit.slice(0, 8)}, without the uncommitted changes to job.sh.*held by session ${one.id}`),
    ),
  );
  expect(await launch('baseline', two.id, '--force')).toMatchObject(
    failure(0, 'without the uncommitted changes to job.sh'),
  );
  expect((await world.ok(['exp', 'wait', 'baseline'])).stderr).toMatch('loss is 1 ');
  expect(await world.orx(['project', 'edit', '--metric', 'acc'], { as: one.id })).toMatchObject(
    failure(3, 'only the person'),
  );
  expect(world.heard(two.id)).toEqual([]);
});

test('runs beyond the allowance wait for an approval of their own commit, and a cancel says not to relaunch', async () => {
  const { world, node, commitOn } = await createStudy();
  const gate = world.gate();
  await node('baseline', undefined, { 'job.sh': `${gate.wait}; echo "loss: 1"` });
  const asked = (await node('idea', undefined, { 'job.sh': 'echo "step 5 loss: 0.5"; echo bye' })).branch;
  const [agent, other] = await Promise.all([world.agent(['--allow-runs', '1']), world.agent()]);
  const as = { as: agent.id };
  await world.ok(['exp', 'run', 'baseline'], as);
  expect(await world.orx(['exp', 'run', 'baseline'], as)).toMatchObject(failure(3, '--force'));
  expect(await world.orx(['exp', 'wait', 'baseline', '--timeout', '0.1'])).toMatchObject(
    failure(124, /not failed.*wait again/),
  );
  expect((await world.orx(['exp', 'cancel', 'baseline'], { as: other.id })).code).toBe(3);

  const held = await world.json(['exp', 'run', 'idea'], as);
  expect(held).toMatchObject({ status: 'queued', reason: 'needs-approval', commit: world.git(['rev-parse', asked]) });
  expect(await world.orx(['exp', 'wait', 'idea'])).toMatchObject(failure(5, 'orx exp approve idea'));
  expect((await world.orx(['exp', 'approve', 'idea'], as)).code).toBe(3);
  commitOn('idea', { 'job.sh': 'echo swapped' });
  const refused = await world.json(['exp', 'run', 'idea', '--force'], as);
  expect(await world.orx(['exp', 'approve', 'idea'])).toMatchObject(failure(2, '--run'));
  await world.ok(['exp', 'cancel', 'idea', '--run', refused.id]);
  await world.ok(['exp', 'approve', 'idea']);
  gate.open();

  const heard = () => world.heard(agent.id).join('\n');
  await expect
    .poll(heard)
    .toMatch(new RegExp(`${held.id} of idea ended: done.\nloss is 0.5.*\n.*baseline has 1: -50.0%[^]*\nbye`));
  expect(heard()).toMatch(new RegExp(`${refused.id} of idea ended: cancelled.*\n.*do not relaunch`));
  await world.ok(['exp', 'wake', 'baseline'], { as: other.id });
  await expect.poll(() => world.heard(other.id).join()).toMatch('of baseline ended: done');
});

test('a wait on the project reports each run once, also one whose wake-up is still in the inbox', async () => {
  const { world, node } = await createStudy();
  const [turn, slow] = [world.gate('turn'), world.gate('slow')];
  await node('quick');
  await node('slow', undefined, { 'job.sh': `${slow.wait}; exit 3` });
  const { id } = await world.agent(['--allow-runs', 'all']);
  await world.ok(['session', 'send', id, `$ ${turn.wait}`]);
  await world.until(id, 'working');
  const first = await world.json(['exp', 'run', 'quick'], { as: id });
  const second = await world.json(['exp', 'run', 'slow'], { as: id });
  await world.ok(['exp', 'wait', 'quick']);

  const next = async (as?: string) => (await world.ok(['exp', 'wait', '--project'], { as })).stdout;
  expect(await next(id)).toBe(`${first.id} done\n`);
  const waiting = next(id);
  slow.open();
  expect(await waiting).toBe(`${second.id} failed\n`);
  expect(await next(id)).toBe('drained: no runs in flight\n');
  expect(await next()).toBe(`${second.id} failed\n`);
  turn.open();
  expect((await world.until(id, 'idle')).queued).toBe(0);
  expect(world.heard(id)).toHaveLength(1);
});

test('a stage of a pipeline that is killed fails the run, and a repair on the wrong branch is pointed out', async () => {
  const { world, node, run, status } = await createStudy({
    'job.sh': `sh -c 'echo "loss: 0.1"; kill -9 $$' | tee train.log`,
  });
  expect((await node('Größer')).slug).toBe('grosser');
  expect(await run('grosser')).toMatchObject({
    status: 'failed',
    exitCode: 137,
    said: expect.stringMatching('commit a repair on orx/grosser'),
  });

  expect((await status('grosser')).frozen).toBe(false);

  world.commit({ 'job.sh': 'echo "Test set: loss: 0.5, Accuracy: 93%" | tee train.log' });
  expect((await world.ok(['exp', 'run', 'grosser'])).stderr).toMatch('without the later commits on trunk');
  await world.ok(['exp', 'wait', 'grosser']);
  world.git(['branch', '-f', 'orx/grosser', 'HEAD']);
  expect((await run('grosser')).said).toMatch('loss is 0.5');
  expect(await world.json(['metrics', 'grosser', '--name', 'accuracy'])).toMatchObject({
    test_accuracy: [{ value: 93 }],
  });
  expect((await world.ok(['project', 'edit', '--metric', 'acc'])).stderr).toMatch(/no acc\..* test_accuracy/);
  expect((await world.ok(['complete', '--', 'logs', 'gr'])).stdout).toMatch(/^grosser\t/);
});

test('a pipe that is closed on purpose fails the run, and the form that the reason gives works', async () => {
  const { node, run, commitOn } = await createStudy({ 'job.sh': 'echo "loss: 1"; yes | head -1' });
  await node('baseline');
  expect(await run('baseline')).toMatchObject({ exitCode: 141, reason: expect.stringContaining('(yes || true) |') });
  commitOn('baseline', { 'job.sh': 'echo "loss: 1"; (yes || true) | head -1' });
  expect((await run('baseline')).status).toBe('done');
});
