import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writePdf } from '../literature/support/pdf.ts';
import { serveLiterature } from '../literature/support/services.ts';
import { createWorld } from '../support/world.ts';
import { examplesIn, PROJECT, pages, runExample, tryExample } from './examples.ts';

const BERT = 'BERT is designed to pre-train deep bidirectional representations';
const bertPages = [BERT, 'Related work', 'We use a masked language model.', 'Input', 'Results'];
const papers = [
  { arxiv: '1810.04805', title: 'Bidirectional Transformer Pre-training', versions: [bertPages, bertPages] },
  { pmid: '1', title: 'Does sleep consolidate memory? Sleep spindles say so', date: '2021-01-01' },
  { doi: '10.1038/nature14539', title: 'Deep learning' },
];

async function withBaseline(command = 'python3 train.py') {
  const world = createWorld(PROJECT);
  await serveLiterature(world, papers);
  await world.ok(['project', 'edit', '--run-command', command, '--metric', 'val_loss']);
  await world.ok(['create-experiment', '--title', 'baseline']);
  const { id } = await world.json(['exp', 'run', 'baseline']);
  await world.ok(['exp', 'wait', 'baseline']);
  return { world, run: id };
}

const whole = (page: string) => examplesIn(page).join('');

const scenes: Record<string, (page: string) => Promise<void>> = {
  async 'tour.md'(page) {
    const world = createWorld(PROJECT);
    await serveLiterature(world, papers);
    mkdirSync(join(world.project, 'data'));
    const examples = examplesIn(page);
    const { output, failed } = await tryExample(world, examples.slice(0, -1).join(''));
    expect(failed, output).toEqual(['orx check --stdin']);
    expect(output).toMatch(/longer .*unreplicated[\s\S]*wrong-value[\s\S]*BERT is designed[\s\S]*@misc/);
    expect(await runExample(world, examples.at(-1))).toMatch(/linked +data/);
  },
  async 'sessions.md'(page) {
    const world = createWorld(PROJECT);
    const { id } = await world.agent();
    await world.ok(['config', 'set', 'harness', 'scripted']);
    expect(await runExample(world, whole(page), { values: { ID: id } })).toMatch(/runs allowed +3/);
    await expect.poll(() => world.heard(id)).toEqual(['Also try a warm-up']);
  },
  async 'experiments.md'(page) {
    const world = createWorld(PROJECT);
    expect(await runExample(world, whole(page))).toMatch(/^1 +lower-lr[\s\S]*Staged 1 file[\s\S]*val_loss,1,4,0.3,5/m);
    expect(readFileSync(join(world.home, 'curves.svg'), 'utf8')).toContain('lower-lr');
  },
  async 'literature.md'(page) {
    const world = createWorld({
      'papers/notes.pdf': writePdf(['Notes on sleep']),
      'paywalled.pdf': writePdf(['Deep learning allows models']),
      'refs.bib': '@article{sleep, title = {Does sleep consolidate memory? Sleep spindles say so}, pmid = {1}}',
    });
    await serveLiterature(world, papers);
    expect(await runExample(world, whole(page))).toMatch(
      /"pmid:1"[\s\S]*page 4 of 5[\s\S]*doi:10.1038\/nature14539 .*1 page/,
    );
  },
  async 'evidence.md'(page) {
    const { world, run } = await withBaseline();
    const manual = readFileSync(join(import.meta.dirname, '../../docs', page), 'utf8');
    const report = /```md\n([\s\S]*?)```/.exec(manual)[1].replace('RUN', run).replace('EXP', 'baseline');
    world.write({
      'report.md': report,
      'paper.tex': 'See \\cite{bert}.',
      'references.bib': (await world.ok(['cite', '1810.04805'])).stdout.replace(/\{\w+,/, '{bert,'),
    });
    expect(await runExample(world, whole(page))).toMatch(/^3 citations checked: 3 ok[\s\S]*2 ok/);
    expect(existsSync(join(world.project, 'shared/references.bib'))).toBe(true);
  },
  async 'delegation.md'(page) {
    const world = createWorld(PROJECT);
    const { id } = await world.agent();
    await world.ok(['session', 'send', id, `$ ${whole(page)}`]);
    await expect.poll(() => world.heard(id).at(-1)).toMatch(/\("loader"\) ended: finished/);
  },
  async 'compute.md'(page) {
    const { world, run } = await withBaseline('python3 train.py; mkdir out; echo 1 >out/model');
    expect(await runExample(world, whole(page), { values: { RUN: run } })).toMatch(
      /1 file \(2 B\) verified[\s\S]*Freed/,
    );
  },
  async 'harnesses.md'(page) {
    expect(await runExample(createWorld(PROJECT), whole(page))).toMatch(/^HELLO$/m);
  },
};

test.each(pages.filter((page) => examplesIn(page).length > 0))('the examples in %s work as written', async (page) => {
  if (scenes[page]) await scenes[page](page);
  else expect(await runExample(createWorld(PROJECT), whole(page))).not.toBe('');
});
