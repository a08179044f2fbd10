import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveLiterature } from '../literature/support/services.ts';
import { createWorld } from '../support/world.ts';

test('a stored paper that is retracted later fails the check once its record is a week old, and passes offline', async () => {
  const world = createWorld();
  const paper = { doi: '10.1000/later', title: 'Water Remembers Everything', pages: ['It does.'], retracted: false };
  const services = await serveLiterature(world, [paper]);
  world.write({ 'a.md': 'doi:10.1000/later', 'a.bib': `@article{a, title = {${paper.title}}}` });
  const verdicts = async () =>
    JSON.parse((await world.orx(['check', 'a.md', 'a.bib', '--json'])).stdout).map(({ verdict }) => verdict);
  await world.ok(['paper', paper.doi]);
  paper.retracted = true;
  const asked = services.requests.length;
  expect(await verdicts()).toEqual(['ok', 'ok']);
  expect(services.requests).toHaveLength(asked);

  await world.ok(['down']);
  world.write({ 'clock.cjs': 'const now = Date.now; Date.now = () => now() + 9 * 86_400_000;' }, world.home);
  world.env.NODE_OPTIONS = `--require ${join(world.home, 'clock.cjs')}`;
  const answerAgain = services.on(/./, { status: 403 });
  expect(await verdicts()).toEqual(['ok', 'ok']);
  answerAgain();
  expect(await verdicts()).toEqual(['retracted', 'retracted']);
});
