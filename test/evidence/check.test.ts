import { appendFileSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writePdf } from '../literature/support/pdf.ts';
import { serveLiterature } from '../literature/support/services.ts';
import { createWorld, type World } from '../support/world.ts';
import { FALSE_WORDS, papers, TRUE_WORDS, WIDTH } from './papers.ts';

async function findings(world: World, argv: string[], stdin?: string) {
  const { stdout, stderr } = await world.orx(['check', '--json', ...argv], { stdin });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** Each case is a paragraph with one citation, its verdict, and words of its detail. */
async function expectVerdicts(world: World, cases: string[][]) {
  const found = await findings(world, ['--stdin'], cases.map(([text]) => text).join('\n\n'));
  expect(found.map(({ verdict, detail }, index) => [cases[index]?.[0], verdict, detail])).toEqual(
    cases.map(([text, verdict, detail = '']) => [text, verdict, expect.stringContaining(detail)]),
  );
}

test('each kind of faulty citation gets its verdict, and a stored paper is checked offline', async () => {
  const world = createWorld();
  const services = await serveLiterature(world, papers);
  await expectVerdicts(world, [
    [`"${TRUE_WORDS}" [p. 2](${WIDTH}#page=2)`, 'ok'],
    [`"${TRUE_WORDS}" (arXiv:2101.00001, p. 102)`, 'ok', 'p. 2'],
    [`"${FALSE_WORDS}" [p. 2](${WIDTH}#page=2)`, 'misquoted', TRUE_WORDS],
    [`"${TRUE_WORDS}" [p. 3](${WIDTH}?page=3)`, 'wrong-page', 'is on p. 2'],
    [`"wider layers do not reduce $\\mathcal{L}$ below 0.25" [p. 2](${WIDTH}#page=2)`, 'unverifiable', 'formula'],
    [`[p. 9](${WIDTH}#page=9)`, 'wrong-page', '3 pages'],
    [`"${TRUE_WORDS}" [p. 7](${WIDTH}#page=2)`, 'wrong-page', 'says p. 7, but it leads to p. 2'],
    [`[page 103](${WIDTH}#page=2)`, 'wrong-page', 'says p. 103'],
    [`"${TRUE_WORDS}" [p. 102](${WIDTH}#page=2)`, 'ok'],
    [`"${TRUE_WORDS}" [pp. 1–2](${WIDTH}#page=2)`, 'ok'],
    [`[on a P100](${WIDTH}#page=2)`, 'ok'],
    [`[p. 0](${WIDTH}#page=0)`, 'wrong-page'],
    ['arXiv:2113.00001', 'invalid-id', 'month 13'],
    ['[A study](https://arxiv.org/abs/2101.09999)', 'not-found'],
    ['doi:10.1000/invented', 'not-found'],
    ['doi:10.1000/retracted', 'retracted'],
    ['arXiv:2101.00002', 'retracted', 'withdrawn'],
    [`[Attention Is All You Need](${WIDTH})`, 'mismatch', 'The Limits of Width'],
    [`[The Limits of Depth in Small Networks](${WIDTH})`, 'mismatch'],
    [`As in [Deep residual learning for image recognition](${WIDTH}).`, 'mismatch'],
    [`[arXiv:1706.03762](${WIDTH})`, 'mismatch'],
    [`[“Attention Is All You Need”](${WIDTH})`, 'mismatch'],
    [`[Smith et al., 2021](${WIDTH})`, 'mismatch', 'Müller'],
    ...['the limits of width in small networks', 'Limits of Width', 'Mueller et al. (2021)', 'the original paper']
      .concat('The Original Width Paper', 'Wide layers are of little use', 'Müller, Chen and Okafor', 'WideNet')
      .map((label) => [`[${label}](${WIDTH})`, 'ok']),
    ['"Counting Birds from Orbit with Radar" (doi:10.1000/paywalled)', 'ok'],
    ['"Radar sees flocks of migrating birds" (doi:10.1000/paywalled)', 'ok'],
    ['"Radar also sees bats and moths" (doi:10.1000/paywalled)', 'unverifiable', 'Only the abstract'],
    ['[p. 4](https://doi.org/10.1000/paywalled#page=4)', 'unverifiable'],
    ['Smith et al. (2020) disagree.', 'unverifiable'],
    ['[A paper](https://openreview.net/forum?id=abc)', 'unverifiable'],
  ]);

  services.stop();
  world.write({
    'good.md': `Intro.\n\n"${TRUE_WORDS}" [p. 2](${WIDTH}#page=2)\n`,
    'windows.md': `\ufeffIntro.\r\n\r\n“${FALSE_WORDS}” [p. 2](${WIDTH}#page=2)\r\n`,
    'doubt.txt': '    See doi:10.1000/elsewhere.',
    'plain.md': 'No citations.',
    'scan.pdf': writePdf(['', '']),
  });
  const [good, windows, doubt, plain] = await Promise.all(
    ['good.md', 'windows.md', 'doubt.txt', 'plain.md'].map((file) => world.orx(['check', file])),
  );
  expect(good).toMatchObject({ code: 0, stdout: '1 citation checked: 1 ok, 0 faults, 0 unverifiable.\n' });
  expect(windows).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^windows.md:3: misquoted: .*Quote it exactly/),
  });
  expect(doubt).toMatchObject({ code: 4, stdout: expect.stringMatching(/^doubt.txt:1: unverifiable/) });
  expect(plain).toMatchObject({ code: 0, stdout: '0 citations checked.\n' });

  await world.orx(['paper', 'scan.pdf', '--as', 'doi:10.1000/scanned']);
  await expectVerdicts(world, [['"any words at all" [p. 1](https://doi.org/10.1000/scanned#page=1)', 'unverifiable']]);

  world.write({ 'huge.md': 'a'.repeat(5 * 2 ** 20) });
  const bad = [[], ['good.md', '--stdin'], ['missing.md'], ['scan.pdf'], ['.'], ['huge.md']];
  const refusals = await Promise.all(bad.map((argv) => world.orx(['check', ...argv])));
  expect(refusals.map(({ code }) => code)).toEqual(bad.map(() => 2));
});

test('BibTeX entries are held to their title and authors, and keys are read against them', async () => {
  const world = createWorld();
  await serveLiterature(world, papers);
  const width = 'title={The limits of width in small networks}';
  world.write({
    'refs.bib': [
      `@article{good, ${width}, author={M{\\"u}ller, Ada and others}, eprint={2101.00001}, pages={40--42}}`,
      '@article{title, title={Another Paper Entirely}, eprint={2101.00001}}',
      `@article{authors, ${width}, author={Jo Smith and Bo Chen}, journal={arXiv preprint arXiv:2101.00001}}`,
      `@article{secondId, ${width}, eprint={2101.00001}, doi={10.1000/paywalled}}`,
      '@article{noId, title={Counting Birds from Orbit with Radar}, author={Novak, Di}}',
      '@article{invented, title={Quantum Gradients for Everyone}, author={Roy, Ed}}',
      '@misc{program, title={Our Own Toolkit}}',
    ].join('\r\n'),
    'paper.tex': `\\input{parts/intro}\n\\cite{title} \\citep{goood}\n\\bibliography{refs}`,
    'parts/intro.tex': `\`\`${TRUE_WORDS}'' \\cite[p.~2]{good} and \\cite[p.~41]{good}`,
    'notes.md': `"${TRUE_WORDS}" [@good, p. 3], as @noId and @someone say.`,
  });
  const rows = (await findings(world, ['refs.bib', 'paper.tex', 'notes.md'])).map(
    ({ file, line, target, verdict }) => `${file}:${line} ${target} ${verdict}`,
  );
  expect(rows).toEqual([
    'refs.bib:1 good ok',
    'refs.bib:2 title mismatch',
    'refs.bib:3 authors mismatch',
    'refs.bib:4 secondId mismatch',
    'refs.bib:5 noId ok',
    'refs.bib:6 invented not-found',
    'refs.bib:7 program unverifiable',
    'paper.tex:2 title mismatch',
    'paper.tex:2 goood not-found',
    'parts/intro.tex:1 good ok',
    'parts/intro.tex:1 good unverifiable',
    'notes.md:1 good wrong-page',
    'notes.md:1 noId ok',
  ]);
});

test('numbers are held to their log lines and code to its commit, and a checked report is exported', async () => {
  const world = createWorld({ 'train.sh': 'echo KEY=private\nprintf "\\033[32mloss: 0.7391\\033[0m acc: 0.915\\n"\n' });
  await serveLiterature(world, papers);
  expect((await world.orx(['check', 'nope.md'])).stderr).toMatch('nope.md was not found.');
  await world.ok(['project', 'edit', '--run-command', 'sh train.sh']);
  await world.ok(['create-experiment', '--title', 'base']);
  const { id, logPath } = await world.json(['exp', 'run', 'base']);
  await world.ok(['exp', 'wait', 'base']);
  world.commit({ 'later.txt': 'not in the experiment\n' });
  await expectVerdicts(world, [
    [`[0.74 and 91.5%](orx:run/${id}#L2)`, 'ok'],
    [`[run ${id}](orx:run/${id})`, 'ok'],
    [`[0.73](orx:run/${id}#L2)`, 'wrong-value', 'loss: 0.7391'],
    [`[0.7391](orx:run/${id}#L1)`, 'wrong-value'],
    [`[0.7391](orx:run/${id}#L2-L9)`, 'wrong-value', 'ends before line 9'],
    [`[0.7391](orx:run/${id})`, 'unverifiable', '#L'],
    [`[0.5](orx:run/${id})`, 'wrong-value'],
    ['[0.7391](orx:run/0000#L2)', 'not-found'],
    [`[0.7391](orx:run/${id}#L0)`, 'invalid-id'],
    ['[the script](orx:file/base/train.sh#L1-L2)', 'ok'],
    [`[the script](orx:file/${id}/train.sh)`, 'ok'],
    ['[the script](orx:file/base/train.sh#L3)', 'not-found', '2 lines'],
    ['[later](orx:file/base/later.txt)', 'not-found'],
    ['[outside](orx:file/base/../../.gitconfig)', 'not-found'],
    ['[the script](orx:file/nothing/train.sh)', 'not-found'],
  ]);

  world.write({ 'own.pdf': writePdf(['Notes of our group on small networks', 'Narrow networks train in a minute.']) });
  const [local] = /local:\w+/.exec((await world.ok(['paper', 'own.pdf'])).stdout) ?? [];
  await expectVerdicts(world, [
    [`[Notes of Our Group on Small Networks](${local})`, 'ok'],
    [`[Attention Is All You Need](${local})`, 'mismatch'],
  ]);
  world.write({
    'notes/plots/loss curve.svg': '<svg/>',
    'shared.png': 'png',
    'notes/report.md': [
      `The loss is [0.74](orx:run/${id}#L2) with [this][code]. ![Loss](<plots/loss curve.svg>) ![Shared](../shared.png)`,
      `"${TRUE_WORDS}" [p. 2](${WIDTH}#page=2), but "train in a minute" [p. 2](${local}#page=2). [Key](key.txt)`,
      '[code]: orx:file/base/train.sh#L2',
    ].join('\n\n'),
  });
  symlinkSync(join(world.home, '.gitconfig'), join(world.project, 'notes/key.txt'));
  const { stderr } = await world.ok(['export', 'notes/report.md', '../out']);
  const exported = (file: string) => readFileSync(join(world.home, 'out', file), 'utf8');
  const links = [...exported('report.md').matchAll(/\]\(<?([^)>]+)|\]: (.+)/g)].map(
    ([, inline, defined]) => inline ?? defined,
  );
  const [log, curve, shared, paper, page, , code] = links;
  expect(exported(log)).toMatch(/Command +sh train.sh[\s\S]*\n2 {2}loss: 0.7391 acc: 0.915\n$/);
  expect(exported(log) + exported(code)).not.toContain('private');
  expect([exported(decodeURI(curve)), exported(shared), paper]).toEqual(['<svg/>', 'png', `${WIDTH}#page=2`]);
  expect(exported(page)).toContain('Narrow networks train in a minute.');
  expect(exported(code)).toContain('2  printf');
  expect(exported('references.bib')).toContain('The Limits of Width');
  expect(exported('check.txt')).toContain('4 ok');
  expect(stderr).toContain('key.txt');
  expect(existsSync(join(world.home, 'out/key.txt'))).toBe(false);
  expect((await world.orx(['export', 'notes/report.md', '../out'])).code).toBe(2);
  expect((await world.orx(['export', 'notes/report.md', 'notes', '--overwrite'])).code).toBe(2);

  appendFileSync(logPath, 'loss: 0.1\n');
  await expectVerdicts(world, [[`[0.1](orx:run/${id}#L3)`, 'mismatch', 'manifest']]);
  expect(await world.orx(['export', 'notes/report.md', '../again'])).toMatchObject({ code: 1, stdout: '' });
  expect(existsSync(join(world.home, 'again'))).toBe(false);
});
