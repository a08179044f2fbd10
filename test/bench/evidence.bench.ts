import { expect } from 'vitest';
import { writePdf } from '../literature/support/pdf.ts';
import { serveLiterature } from '../literature/support/services.ts';
import { createWorld } from '../support/world.ts';
import { benchmark, interleaved, median, ms, timed } from './measure.ts';

const [PAPERS, PAGES, LINES, CITATIONS, ENTRIES] = [40, 15, 50, 200, 10_000];

let seed = 6;
function random(below: number) {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % below;
}
const vocabulary = Array.from({ length: 3000 }, () =>
  Array.from({ length: 2 + random(8) }, () => 'etaoinshrdlcumwfgypb'[random(20)]).join(''),
);
const line = () => Array.from({ length: 12 }, () => vocabulary[random(1 + random(vocabulary.length))]).join(' ');

benchmark('the evidence check', async (record) => {
  const world = createWorld();
  (await serveLiterature(world)).stop();
  const papers = Array.from({ length: PAPERS }, () =>
    Array.from({ length: PAGES }, () => Array.from({ length: LINES }, line)),
  );
  for (const [index, pages] of papers.entries()) {
    world.write({ 'paper.pdf': writePdf(pages.map((lines) => lines.join('\n'))) });
    await world.ok(['paper', 'paper.pdf', '--as', `doi:10.1000/paper${index}`]);
  }
  const report = (alter: (words: string) => string) =>
    Array.from({ length: CITATIONS }, (_, index) => {
      const [paper, page, first] = [index % PAPERS, random(PAGES), random(LINES - 2)];
      const words = alter(papers[paper][page].slice(first, first + 2).join(' '));
      return `They find that "${words}" [p. ${page + 1}](https://doi.org/10.1000/paper${paper}#page=${page + 1}).`;
    }).join('\n\n');
  world.write({ 'true.md': report((words) => words), 'false.md': report((words) => words.replace(' ', ' not ')) });
  const entry = (index: number) =>
    `@article{key${index},\n title = {${line()}},\n abstract = {${Array.from({ length: 12 }, line).join(' ')}},\n doi = {10.1000/paper${index}}\n}\n`;
  world.write({
    'all.bib': Array.from({ length: ENTRIES }, (_, index) => entry(index)).join('\n'),
    'paper.tex': `${papers.map((_, index) => `See \\cite{key${index}}.`).join('\n')}\n\\bibliography{all}`,
  });
  const check = (file: string, summary: string) => async () =>
    expect((await world.orx(['check', file])).stdout).toContain(summary);
  const jobs = {
    faithful: check('true.md', `${CITATIONS} ok`),
    misquoted: check('false.md', `${CITATIONS} faults`),
    keyed: check('paper.tex', `${PAPERS} citations`),
  };

  const firsts: number[] = [];
  for (let round = 0; round < 3; round++) {
    await world.ok(['down']);
    await world.ok(['projects']);
    firsts.push(await timed(jobs.faithful));
  }
  const times = { first: median(firsts), ...(await interleaved(5, jobs)) };
  for (const [measure, time] of Object.entries({
    [`check ${CITATIONS} quotations of ${PAPERS} stored papers, in a new supervisor`]: times.first,
    'the same again': times.faithful,
    'the same, all misquoted': times.misquoted,
    [`${PAPERS} keys of a bibliography of ${ENTRIES} entries`]: times.keyed,
  }))
    record({ measure, result: ms(time), target: '< 500 ms', met: time < 500 });
});
