import { appendFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineAt, readLines } from '../../source/runs/logs.ts';
import { brailleChart } from '../../source/runs/metrics/chart.ts';
import { type Digest, digestLog } from '../../source/runs/metrics/digest.ts';
import { toValue } from '../../source/runs/metrics/points.ts';
import { searchLog } from '../../source/runs/metrics/search.ts';
import { scratchLog } from './read-points.ts';

const settings = { seed: 5, numRuns: Number(process.env.ORX_FUZZ_RUNS ?? 200) };

const value = fc
  .oneof(
    fc.double(),
    fc.integer(),
    fc.integer().map((whole) => whole / 1000),
  )
  .map((number) => number + 0);
const layout = fc.constantFrom<(step: number, text: string) => string>(
  (step, text) => `step ${step} | val_loss: ${text}`,
  (step, text) => `val_loss=${text} iter=${step}\r`,
  (step, text) => `{"step": ${step}, "val_loss": ${text}}`,
  (step, text) => `step ${step}: \x1b[1mval loss\x1b[0m ${text}, lr 0.1`,
);

test('every value comes back exactly, with its step and line', () => {
  const log = scratchLog();
  const property = fc.property(fc.array(fc.tuple(value, layout), { minLength: 1 }), (rows) => {
    const text = rows.map(([number, write], step) => write(step, String(number))).join('\nnoise\n');
    expect(log.pointsIn(text).val_loss).toEqual(
      rows.map(([number], step) => ({ series: 1, step, value: toValue(number), line: 2 * step + 1 })),
    );
  });
  fc.assert(property, settings);
});

const fragment = fc.oneof(
  {
    weight: 9,
    arbitrary: fc.constantFrom(
      ...'loss: |acc=|step |Epoch |1|23|0.5|nan|/|,| |\n|\r|\x1b[|{|}|"|[|]|(|)|│|e|val |->'.split('|'),
      '  File "a", line 1',
      'a.py:1: Warning: ',
      '\n    ',
    ),
  },
  { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
);

test('a log read in pieces as it grows gives what it gives read whole', () => {
  const { file } = scratchLog();
  const request = { file, metric: '*', curveSize: 4 };
  const property = fc.property(
    fc.array(fragment, { size: 'large' }),
    fc.integer({ min: 2, max: 5 }),
    (parts, pieces) => {
      const bytes = Buffer.from(parts.join(''));
      const size = Math.ceil(bytes.length / pieces);
      let from: Digest | undefined;
      writeFileSync(file, '');
      for (let at = 0; at < bytes.length; at += size) {
        appendFileSync(file, bytes.subarray(at, at + size));
        from = JSON.parse(JSON.stringify(digestLog({ ...request, hasEnded: false, from })));
      }
      expect(digestLog({ ...request, hasEnded: true, from })).toEqual(digestLog({ ...request, hasEnded: true }));
    },
  );
  fc.assert(property, settings);
});

test('lines are found by number anywhere in a log of many blocks', async () => {
  const { file } = scratchLog();
  const lines = Array.from({ length: 9000 }, (_, index) => (index % 7 ? `é${index}`.padEnd(index % 300, '.') : ''));
  writeFileSync(file, lines.join('\n'));
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 9010 }), fc.nat(20), async (first, more) => {
    expect((await readLines(file, first, first + more)).lines).toEqual(lines.slice(first - 1, first + more));
    if (first < 9000) expect(await lineAt(file, Buffer.byteLength(lines.slice(0, first).join('\n')))).toBe(first);
  });
  await fc.assert(property, { ...settings, numRuns: settings.numRuns / 4 });
});

test('a chart stays inside its box whatever the values', () => {
  const points = fc.array(fc.tuple(fc.nat(), value.map(toValue)));
  const property = fc.property(fc.array(points, { maxLength: 3 }), fc.integer({ min: 20, max: 90 }), (all, width) => {
    const lines = brailleChart(
      all.map((curve) => ({ label: '', points: curve })),
      width,
      6,
    );
    expect([0, 6]).toContain(lines.length);
    for (const line of lines) expect(line.length).toBeLessThanOrEqual(width);
  });
  fc.assert(property, settings);
});

test('a plain search, which skips blocks, finds the lines that any other does', async () => {
  const { file } = scratchLog();
  const filler = `${'nothing here '.repeat(8)}\n`.repeat(6000);
  writeFileSync(file, `${filler}Error one\n${filler}Er\x1b[1mror two\n${filler}50%\rError three`);
  for (const pattern of ['Error', 'none|Err.r', '^Error'])
    expect((await searchLog({ file, pattern, byteLimit: 1000, keep: 'last' })).matches).toEqual([
      { line: 6001, text: 'Error one' },
      { line: 12_002, text: 'Error two' },
      { line: 18_003, text: 'Error three' },
    ]);
});
