import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCitations } from '../../source/evidence/documents/read-citations.ts';
import { locateQuotations } from '../../source/evidence/quotations/locate.ts';
import { unsupportedNumbers } from '../../source/evidence/results/numbers.ts';

const runs = { seed: 6, numRuns: Number(process.env.ORX_FUZZ_RUNS ?? 200) };

const fragment = fc.constantFrom(
  ...['"', '“', '”', "'", '[', ']', '(', ')', '\n', '\n\n', '> ', ' | ', '`', '*', '{', '}', '%', ' ', '. ', '…'],
  ...[
    'some plain words here',
    '\\cite{a}',
    '[@b, p. 2]',
    '[^1]',
    '[^1]: ',
    '[1]',
    'Lee et al. (2020)',
    '\\begin{quote}',
  ],
  ...['[p. 1](https://arxiv.org/pdf/1810.04805#page=1)', 'doi:10.1000/x', '[0.5](orx:run/a#L1)', 'https://'],
);

test('any text is read, to lines that it has, and the same when saved on Windows', () => {
  fc.assert(
    fc.property(
      fc.array(fragment, { maxLength: 24, size: 'max' }),
      fc.constantFrom('markdown', 'text', 'latex'),
      (parts, format) => {
        const text = parts.join('');
        const reading = readCitations(text, format);
        for (const { line } of reading.citations) expect(line).toBeLessThanOrEqual(text.split('\n').length);
        expect(readCitations(`\ufeff${text.replaceAll('\n', '\r\n')}`, format)).toEqual(reading);
      },
    ),
    runs,
  );
});

test('any run of words is found however the page wraps them, and never with a negation put in', () => {
  const word = fc.stringMatching(/^([a-m]{2,9}|[1-9]\d?\.\d)$/);
  const page = fc.array(fc.tuple(word, fc.constantFrom(' ', ' ', '\n')), { minLength: 6, maxLength: 60 });
  fc.assert(
    fc.property(page, fc.nat(), (tokens, offset) => {
      const quoted = tokens.slice(offset % (tokens.length - 5)).map(([text]) => text);
      const queries = [quoted, quoted.toSpliced(3, 0, 'not')].map((words) => ({ text: words.join(' ') }));
      const [faithful, negated] = locateQuotations([tokens.flat().join('')], queries);
      expect(faithful.places).not.toEqual([]);
      expect(negated.places).toEqual([]);
    }),
    runs,
  );
});

test('a logged number supports its rounding, and not the next value up or down', () => {
  const value = fc.double({ min: 2, max: 1e6, noNaN: true });
  fc.assert(
    fc.property(value, fc.integer({ min: 1, max: 5 }), (logged, places) => {
      const line = `loss: ${logged}`;
      expect(unsupportedNumbers(logged.toFixed(places), line)).toEqual([]);
      expect(unsupportedNumbers((logged + 2 * 10 ** -places).toFixed(places), line)).toHaveLength(1);
      expect(unsupportedNumbers(`-${logged.toFixed(places)}`, line)).toHaveLength(1);
    }),
    runs,
  );
});

test('a long text has the citations of its blocks, wherever it is cut for parsing', () => {
  const link = '[p. 2](https://arxiv.org/pdf/2101.00001#page=2)';
  const filler = (length: number) => 'Plain words fill this line, and cite nothing at all.\n'.repeat(length);
  // Each gives its text, and for each of its citations the line within it.
  const kinds: ((length: number) => [string, number[]])[] = [
    (length) => [`${filler(length)}They "find four more words" ${link}.`, [length]],
    (length) => [`\`\`\`\n${filler(length)}\n${link}\n\`\`\``, []],
    (length) => [`<!--\n${filler(length)}\n${link}\n-->`, []],
    (length) => [
      `| a | b |\n|---|---|\n${'| "four words cite nothing" | here, or anywhere |\n'.repeat(length)}| ${link} | "find four more words" |`,
      [length + 2],
    ],
    (length) => [
      `${'- An item of a list, which cites nothing at all.\n'.repeat(length)}- "find four more words" ${link}`,
      [length],
    ],
    (length) => [`${filler(length)}They "find four more words" [p. 2][The  Paper].`, [length]],
    (length) => [`${filler(length)}They "find four more words"[^note].`, [length]],
    (length) => [`> find four more words\n\n— ${link}\n\n${filler(length)}End.`, [2]],
  ];
  const block = fc.tuple(fc.constantFrom(...kinds), fc.constantFrom(0, 3, 140, 700));
  const property = fc.property(fc.array(block, { minLength: 2, maxLength: 4 }), (blocks) => {
    let text = 'They "find four more words"[^note].\n\n';
    const expected = [1];
    for (const [kind, length] of blocks) {
      const [own, lines] = kind(length);
      expected.push(...lines.map((line) => text.split('\n').length + line));
      text += `${own}\n\n`;
    }
    text += `[the paper]: https://arxiv.org/pdf/2101.00001#page=2\n[^note]: ${link}\n`;
    expect(readCitations(text, 'markdown').citations).toMatchObject(
      expected.map((line) => ({ line, kind: 'paper', quotations: ['find four more words'] })),
    );
  });
  fc.assert(property, { seed: 9, numRuns: Number(process.env.ORX_FUZZ_RUNS ?? 200) / 5 });
});
