import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBibtex } from '../../source/literature/formats/parse-bibtex.ts';
import { formatBibtex } from '../../source/literature/formats/print-bibtex.ts';
import { paperUrl, readPaperId } from '../../source/literature/ids.ts';
import { findMentions } from '../../source/literature/mentions.ts';
import { phrasePattern } from '../../source/literature/passages.ts';
import { reflow, vocabularyOf } from '../../source/literature/reflow.ts';
import { openAlexWords } from '../../source/literature/registries/openalex.ts';
import { unconfirmedRecord } from '../../source/literature/registries/record.ts';
import { termsOf } from '../../source/literature/search/terms.ts';

const settings = { seed: 4, numRuns: Number(process.env.ORX_FUZZ_RUNS ?? 200) };
const holds = (arbitrary, check) =>
  fc.assert(
    fc.property(arbitrary, (value) => void check(value)),
    settings,
  );
const madeOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));

const ids = fc.oneof(
  fc.stringMatching(/^arxiv:(1[5-9]|2[0-4])(0[1-9]|1[0-2])\.\d{4}[1-9](v[1-9])?$/),
  fc.stringMatching(/^arxiv:(hep-th|math|cs)\/(9[2-9]|0[0-6])0[1-9]\d\d[1-9]$/),
  fc.stringMatching(/^doi:10\.[2-3]\d{3}\/[a-z][a-z\d.;:_-]{0,9}(\(\d\d\))?[a-z\d]$/),
  fc.stringMatching(/^(pmid:|pmcid:PMC|openalex:W)[1-9]\d{0,7}$/),
);
const scraps = madeOf(
  'arXiv:',
  'doi:',
  '10.',
  '1038/',
  '1706.',
  '03762',
  'v2',
  'https://',
  'doi.org/',
  'arxiv.org/abs/',
  '%2F',
  '%',
  '(',
  ')',
  '.',
  ' ',
  'PMC',
  '#page=1',
  '?',
  '\n',
  '。',
  'x',
);

test('an id is read back from itself, from its link and from a sentence', () => {
  holds(ids, (id) => {
    for (const written of [id, paperUrl(id), paperUrl(id, 3)]) {
      expect(readPaperId(written)).toEqual({ id });
      expect(findMentions(`As shown (${written}), it works.`).map((mention) => mention.id)).toEqual([id]);
    }
  });
});

test('whatever is read as an id is canonical, and mentions point at their text', () => {
  holds(scraps, (text) => {
    const id = readPaperId(text)?.id;
    if (id) expect(readPaperId(id)).toEqual({ id });
    for (const mention of findMentions(text)) expect(text.startsWith(mention.text, mention.index)).toBe(true);
  });
});

test('punctuation before a page is not part of an id, and a word may break across a blank line', () => {
  expect(readPaperId('10.1038/nature14539:#page=1')).toEqual({ id: 'doi:10.1038/nature14539' });
  expect('pre-\n\ntrain').toMatch(phrasePattern('pretrain'));
});

test('any title makes one well-formed BibTeX entry that runs no command', () => {
  holds(
    madeOf('{', '}', '$', '\\input', '\\alpha', '%', '&', '_', '^', '@', ',', '"', 'GPT', ' and ', 'é', '\\'),
    (text) => {
      const bibtex = formatBibtex(
        unconfirmedRecord('pmid:1', { title: `A ${text}`, authors: [{ family: `B${text}`, given: 'C' }] }),
      );
      expect(bibtex).not.toContain('\\input');
      expect(parseBibtex(bibtex)).toMatchObject({ errors: [], entries: [{ ids: [{ id: 'pmid:1' }], authors: [{}] }] });
    },
  );
});

test('an entry reads the same when the uncited ones are skipped', () => {
  const pieces = madeOf(
    '@article{a, title = {A}, journal = j, crossref = {P}}\n',
    '@book{b,\n title = {B {b}}\n}\n',
    '@misc{c, title = "C"}',
    '@proceedings{P, year = 2020}\n',
    '@string{j = "arXiv:1706.03762"}\n',
    '@comment{\n@misc{d, title = {D}}\n}\n',
    '% @misc{a, title = {Old}}\n',
    '\r\n',
  );
  holds(pieces, (text) => {
    const [whole, narrow] = [parseBibtex(text), parseBibtex(text, ['a', 'c'])];
    const cited = ({ entries }) => entries.filter(({ key }) => key === 'a' || key === 'c');
    expect(cited(narrow)).toEqual(cited(whole));
    for (const { key } of whole.entries)
      expect([...narrow.skipped, ...narrow.entries.map(({ key }) => key)]).toContain(key);
  });
  expect(parseBibtex('@misc{a, title={A}}\n@misc{b, title={B}}', ['b'])).toMatchObject({
    skipped: ['a'],
    entries: [{ line: 2 }],
  });
});

test('reflowing loses only hyphens and spaces, and each paragraph can be found on its page', () => {
  holds(
    madeOf('pre-', 'train', '\n', ' ', 'A line that is long enough to be prose ', '3.5', '.', '睡眠', '(x)'),
    (page) => {
      const paragraphs = reflow(page, vocabularyOf(page));
      expect(paragraphs.join('').replace(/[\s-]/g, '')).toBe(page.replace(/[\s-]/g, ''));
      for (const paragraph of paragraphs) expect(page).toMatch(phrasePattern(paragraph));
    },
  );
});

test('no query reaches a search as syntax that it would reject', () => {
  holds(madeOf('"', '“', '?', '*', '|', '!', ' ', 'word', '(', ':', '睡眠', '^'), (query) => {
    expect(openAlexWords(query)).toMatch(/^[^"]*("[^"]*"[^"]*)*$/);
    expect(openAlexWords(query)).not.toMatch(/[?*|]|(^|\s)!/);
    expect(termsOf(query).join('')).toMatch(/^[\p{L} ]*$/u);
  });
});
