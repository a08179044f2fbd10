import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { processesOwnedBy } from '../../source/platform/processes.ts';
import { createFamily, launching } from './family.ts';

test('each way of ending is reported once, with its cause', async () => {
  const family = await createFamily();
  const { world } = family;
  await family.addHarness('failing', 'while orx hook next; do echo "out of credit" | orx hook fail; done');
  await family.addHarness('broken', 'echo start >>"$HOME/starts"; echo "no such module"; exit 1');
  await family.addHarness(
    'third-time',
    'echo >>"$HOME/tries"; [ $(wc -l <"$HOME/tries") -ge 3 ] || exit 1; while orx hook next; do echo lucky | orx hook end; done',
  );
  const [failed, notStarted, lucky, silent, wordy] = await Promise.all([
    family.spawn('task', '--harness', 'failing'),
    family.spawn('task', '--harness', 'broken'),
    family.spawn('the one brief', '--harness', 'third-time'),
    family.spawn('$ true'),
    family.spawn(`$ node -p "'😀'.repeat(3999) + 'cut' + 'here'" # ${'long '.repeat(100)}`),
  ]);
  expect(await family.reportOn(failed)).toContain('ended: failed. out of credit');
  expect(await family.reportOn(notStarted)).toMatch(/not started, after 3 attempts\..*no such module/);
  expect(await family.reportOn(lucky)).toContain('Its closing reply:\nlucky');
  expect(await family.reportOn(silent)).toContain('silent. It gave no reply, so the task is unconfirmed');
  const long = await family.reportOn(wordy);
  expect(long).toContain(`😀c\n[Cut at 4000 characters. \`orx session show ${wordy}\` shows the rest.]`);
  expect(long).toMatch(/^Its brief began: .{190,200}…$/mu);
  expect((await world.ok(['session', 'show', wordy])).stdout).toContain('😀cuthere');

  expect(family.fileText('starts')).toBe('start\n'.repeat(3));
  expect(await family.spawnOf(notStarted)).toMatchObject({ state: 'done', outcome: 'not-started', attempts: 3 });
  expect(await family.spawnOf(lucky)).toMatchObject({ outcome: 'finished', attempts: 3 });
  expect(await family.spawnOf(silent)).toMatchObject({ outcome: 'silent' });
  expect((await world.session(lucky)).transcript.map(({ text }) => text)).toEqual(['the one brief', 'lucky']);

  // From here on the conversation is the person's own.
  await world.ok(['session', 'send', silent, 'and now?']);
  await expect.poll(async () => (await world.session(silent)).transcript.at(-1).text).toBe('heard: and now?');
  await family.drain();
  expect(await family.spawnOf(silent)).toMatchObject({ state: 'done', outcome: 'silent' });
  for (const id of [failed, notStarted, lucky, silent, wordy]) expect(family.reportsOn(id)).toHaveLength(1);
});

test('a helper that is cancelled, archived or deleted in mid-flight is reported as interrupted', async () => {
  const family = await createFamily();
  const { world, parent } = family;
  const stranger = await world.agent();
  const ids = await Promise.all([1, 2, 3, 4].map(() => family.spawn('$ sleep 600')));
  for (const id of ids) await family.reaches(id, { state: 'running' });
  const [own, cancelled, archived, deleted] = ids;
  for (const as of [stranger.id, cancelled]) expect((await world.orx(['agent', 'cancel', own], { as })).code).toBe(3);
  expect((await world.orx(['agent', 'cancel', stranger.id])).code).toBe(1);

  expect(await world.json(['agent', 'cancel', own], { as: parent.id })).toMatchObject({ outcome: 'interrupted' });
  await world.ok(['agent', 'cancel', cancelled.slice(0, 6)]);
  await world.ok(['session', 'archive', archived]);
  await world.ok(['session', 'delete', deleted]);
  expect(await family.reportOn(own)).toContain('interrupted. You cancelled it.');
  for (const id of ids.slice(1)) expect(await family.reportOn(id)).toContain('interrupted. The person stopped it');
  expect(await family.reportOn(deleted)).not.toContain(`/${deleted}`);
  for (const id of ids) expect(await processesOwnedBy(id)).toEqual([]);
  expect((await world.session(archived)).state).toBe('archived');
  expect(await world.orx(['agent', 'cancel', own])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already ended'),
  });
});

test.each(['archive', 'delete'])('to %s a parent stops its helpers and keeps their work', async (verb) => {
  const family = await createFamily();
  const { world, parent } = family;
  const id = await family.spawn('$ touch work; sleep 600');
  const { worktree } = await world.session(id);
  await expect.poll(() => existsSync(`${worktree}/work`)).toBe(true);
  await world.ok(['session', verb, parent.id]);
  expect(await family.spawnOf(id)).toMatchObject({ state: 'done', outcome: 'interrupted' });
  for (const owner of [id, parent.id]) expect(await processesOwnedBy(owner)).toEqual([]);
  expect(existsSync(`${worktree}/work`)).toBe(true);
  expect((await world.orx(['agent', 'spawn', 'more'], { as: id })).code).toBe(3);
  expect((await world.orx(['agent', 'spawn', 'more', '--parent', parent.id])).code).toBe(verb === 'archive' ? 3 : 1);
});

test('a helper that fails or is cancelled while it awaits a run names the run, and its end does not revive it', async () => {
  const family = await createFamily(['--allow-runs', 'all']);
  const { world } = family;
  const [gate, crash] = [world.gate(), world.gate('crash')];
  await world.ok(['project', 'edit', '--run-command', gate.wait]);
  await family.addHarness(
    'fragile',
    `[ ! -e change ] || exit 1; sh -c "$(orx hook next)" | orx hook end; ${crash.wait}; exit 1`,
  );
  const failed = await family.spawn(launching('first'), '--harness', 'fragile', '--allow-runs', 'all');
  await family.reaches(failed, { waitsFor: 'run' });
  const cancelled = await family.spawn(`$ ${launching('second')}`, '--allow-runs', '1');
  await family.reaches(cancelled, { waitsFor: 'run' });
  crash.open();
  await world.ok(['agent', 'cancel', cancelled]);
  expect(await family.reportOn(failed)).toMatch(/ended: failed.*of first \(\w+\)\. Nobody waits/s);
  expect(await family.reportOn(cancelled)).toMatch(/ended: interrupted.*of second \(\w+\)\. Nobody waits/s);
  gate.open();
  for (const node of ['first', 'second']) await world.ok(['exp', 'wait', node]);
  for (const id of [failed, cancelled])
    expect(await world.session(id)).toMatchObject({ pid: null, queued: 0, allowance: 0 });
  expect((await world.session(family.parent.id)).allowance).toBe('all');
});

test('the report waits for the check of the reply, and carries the citations that are still faulty', async () => {
  const family = await createFamily();
  const claim = 'Loss fell to [0.5](orx:run/nosuchrun#L1).';
  await family.addHarness('stubborn', `while orx hook next; do echo '${claim}' | orx hook end; done`);
  const id = await family.spawn('task', '--harness', 'stubborn');
  expect(await family.reportOn(id)).toMatch(/could not confirm 1 citation.*\n- not-found: .*nosuchrun/);
  const { transcript } = await family.world.session(id);
  expect(transcript.map(({ role }) => role).slice(0, 4)).toEqual(['user', 'assistant', 'system', 'assistant']);
});
