import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { openStore } from '../../store/open.ts';
import { writePdf } from '../literature/support/pdf.ts';
import { serveLiterature } from '../literature/support/services.ts';
import { createWorld, sharedData } from '../support/world.ts';
import { benchmark, interleaved, median, ms, percentile, timed } from './measure.ts';
import { openOrx, standIn } from './multiplexers.ts';
import { randomPage, seedPapers } from './seeding.ts';

benchmark('discover all', async (record) => {
  const world = createWorld();
  const papers = Array.from({ length: 45 }, (_, n) => ({
    title: `Sleep ${n}`,
    abstract: randomPage().slice(0, 1200),
    ...[{ arxiv: `2101.${10_000 + n}` }, { doi: `10.1101/${100_000 + n}` }, { pmid: `${n}` }][n % 3],
  }));
  const services = await serveLiterature(world, papers);
  services.on(/./, () => delay(400));
  const search = (source) => async () => expect(await world.json(['discover', source, 'sleep'])).toHaveLength(15);
  await search('all')();
  const { all, slowest } = await interleaved(5, { all: search('all'), slowest: search('pubmed') });
  record({
    measure: '`discover all`, each request taking 400 ms',
    result: `${ms(all)}; its slowest source ${ms(slowest)} (${(all / slowest).toFixed(2)}×)`,
    target: '≤ 1.1× the slowest',
    met: all <= 1.1 * slowest,
  });
});

benchmark('storing a PDF', async (record) => {
  const world = createWorld({ 'a.txt': '' });
  (await serveLiterature(world)).stop();
  const real = join(sharedData, 'literature/pdf/2501.10120v1.pdf');
  const pdf = existsSync(real) ? readFileSync(real) : writePdf(Array.from({ length: 15 }, randomPage));
  let copies = 0;
  const store = async () => {
    world.write({ 'paper.pdf': Buffer.concat([pdf, Buffer.from(`%${copies++}\n`)]) });
    return timed(async () => expect((await world.json(['paper', 'paper.pdf', '--page', '15'])).pageCount).toBe(15));
  };
  await world.ok(['library']);
  const first = await store();
  const hasPeer = !spawnSync('pdftotext', ['-v']).error;
  const peer = () => hasPeer && promisify(execFile)('pdftotext', [join(world.project, 'paper.pdf'), '-']);
  const { orx, pdftotext } = await interleaved(7, { orx: store, pdftotext: peer });
  for (const [when, time] of Object.entries({ "a supervisor's first": first, 'one of several': orx }))
    record({
      measure: `Storing a 15-page PDF, ${when}`,
      result: `${ms(time)}; pdftotext ${hasPeer ? `${ms(pdftotext)} (${(time / pdftotext).toFixed(2)}×)` : 'is not installed'}`,
      target: "≤ 3× pdftotext's",
      met: hasPeer && time <= 3 * pdftotext,
    });

  const outside = await openOrx(world, [standIn('echo')]);
  const quiet = await outside.echoTimes(60);
  let isTyping = true;
  const storing = (async () => {
    while (isTyping) await store();
  })();
  const busy = await outside.echoTimes(150);
  isTyping = false;
  await storing;
  record({
    measure: 'Key to echo while PDFs are stored: median, and 95th percentile',
    result: `${ms(median(busy))}, ${ms(percentile(busy, 0.95))}; when quiet ${ms(median(quiet))}, ${ms(percentile(quiet, 0.95))}`,
    target: '95th percentile ≤ 16 ms',
    met: percentile(busy, 0.95) <= 16,
  });
});

benchmark('a library of 1,000 papers', async (record) => {
  const world = createWorld();
  await serveLiterature(world);
  mkdirSync(world.data, { mode: 0o700 });
  const db = openStore(join(world.data, 'orx.db'));
  await seedPapers(db, 1000, 15);
  db.sqlite.close();
  const search = (query) => async () => expect(await world.json(['discover', 'library', query])).toHaveLength(15);
  await search('w100')();
  const { startUp, ...jobs } = await interleaved(15, {
    startUp: () => world.ok(['paper', '1', '--id']),
    'A stored page': async () => expect((await world.json(['paper', '500', '--page', '7'])).pages).toHaveLength(1),
    'A search of 1,000 papers, for two words on a tenth of their pages': search('w500 w600'),
    'The same, for three words that seldom share a page': search('w1000 w2000 w3000'),
    'The same, for two words on every page': search('w2 w3'),
  });
  for (const [measure, time] of Object.entries(jobs))
    record({
      measure,
      result: `${ms(time - startUp)} beyond a start-up of ${ms(startUp)}`,
      target: '≤ 20 ms',
      met: time - startUp <= 20,
    });
});
