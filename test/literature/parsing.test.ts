import { expect, test } from 'vitest';
import { plainText } from '../../source/literature/formats/markup.ts';
import { parseBibtex } from '../../source/literature/formats/parse-bibtex.ts';
import { parseXml } from '../../source/literature/formats/parse-xml.ts';
import { textOf } from '../../source/literature/formats/xml.ts';
import { readPaperId } from '../../source/literature/ids.ts';
import { findMentions } from '../../source/literature/mentions.ts';
import { reflow, vocabularyOf } from '../../source/literature/reflow.ts';
import { mixedAcronyms } from '../../source/literature/search/terms.ts';
import { sameAuthor, splitName, titlesMatch } from '../../source/literature/titles.ts';

test.each([
  ['ａｒＸｉｖ：２１０１．００００１Ｖ２。', 'arxiv:2101.00001v2'],
  ['CoRR abs/1301.3781', 'arxiv:1301.3781'],
  ['doi: https://doi.org/10.1000/A(1)b).', 'doi:10.1000/a(1)b'],
  ['https://onlinelibrary.wiley.com/doi/full/10.1002/abc.123/abstract', 'doi:10.1002/abc.123'],
  ['https://www.nature.com/articles/s41586-021-03819-2.pdf', 'doi:10.1038/s41586-021-03819-2'],
  ['https://www.medrxiv.org/content/10.1101/2021.01.02.21250001v3.full.pdf', 'doi:10.1101/2021.01.02.21250001'],
  ['10.1093/nar/gkw\u200b1164', 'doi:10.1093/nar/gkw1164'],
  ['cond-mat.str-el/0101001', 'arxiv:cond-mat/0101001'],
  ['2113.00001', /no month 13/],
  ['8901.00001', /in the future/],
  ['1301.37810', /4 digits/],
  ['10.1000/../../works', /a DOI looks like/],
  ['https://arxiv.org.example.com/abs/2101.00001', undefined],
])('%s', (typed, expected) => {
  const reading = readPaperId(typed);
  if (expected instanceof RegExp) expect(reading.reason).toMatch(expected);
  else expect(reading?.id).toBe(expected);
});

test('mentions are found in prose, and measurements are not', () => {
  const prose =
    'See arXiv:2313.00001，PMID 12 and local:0123456789ab#page=2. Loss was 10.1234/10.5678 at lr=2101.00001 in arXiv preprints.';
  expect(findMentions(prose)).toMatchObject([
    { reason: 'there is no month 13' },
    { id: 'pmid:12' },
    { id: 'local:0123456789ab', text: 'local:0123456789ab#page=2' },
  ]);
});

test('titles match through spelling and subtitles, but not through a changed word or number', () => {
  expect(titlesMatch('{BERT}: Pre-training of Deep Transformers', 'Pretraining of deep transformers.')).toBe(true);
  expect(titlesMatch('RETRACTED: Modelling Schrödinger cats', 'Modeling Schrodinger Cats')).toBe(true);
  expect(titlesMatch('Attention is all you need', 'Attention is not all you need')).toBe(false);
  expect(titlesMatch('GPT-3 technical report', 'GPT-4 technical report')).toBe(false);
  expect(sameAuthor(splitName('Laurens van der Maaten'), splitName('Maaten, L.'))).toBe(true);
});

test('markup goes, and the numbers keep their meaning', () => {
  expect(plainText('<jats:p>10<sup>5</sup> <i>E. coli</i> &amp; p < 0.05, n > 3</jats:p>')).toBe(
    '10^5 E. coli & p < 0.05, n > 3',
  );
  expect(textOf(parseXml('<p>10<sup>-3</sup> of H<sub>2</sub>O &amp;lt; 007</p>', []))).toBe('10^-3 of H2O &lt; 007');
});

test('a bibliography gives lines and ids, and a broken entry costs only itself', () => {
  const { entries, errors } = parseBibtex(
    '% mine\n@article{a, title={One}, journal={arXiv preprint arXiv:2101.00001}, author={Doe, J. and others}}\n\n@misc{bad, title={A} year={1}}\n@misc{b,\n\u00a0doi={10.1000/a\\_b}, pages={1--9}, note={\\url{https://arxiv.org/abs/2101.00002}}}',
  );
  expect(entries).toMatchObject([
    { line: 2, ids: [{ id: 'arxiv:2101.00001' }], authors: [{ family: 'Doe' }] },
    { line: 5, ids: [{ id: 'doi:10.1000/a_b' }, { id: 'arxiv:2101.00002' }], pages: '1–9' },
  ]);
  expect(errors).toMatchObject([{ line: 4 }]);
});

test('acronyms count only among other words', () => {
  expect(mixedAcronyms('GPT-4 and LoRA微调 for Transformers, 3D or SUPERCALIFRAGILISTIC')).toEqual(['GPT-4', 'LoRA']);
  expect(mixedAcronyms('DPO OR PPO?')).toEqual([]);
});

test('a broken word is joined, and a compound keeps its hyphen', () => {
  const page =
    '1 Method\nWe pre-train the models and then we pre-\ntrain them again on some represen-\ntations of text.\nThe next paragraph.';
  expect(reflow(page, vocabularyOf(page))).toEqual([
    '1 Method',
    'We pre-train the models and then we pre-train them again on some representations of text.',
    'The next paragraph.',
  ]);
});
