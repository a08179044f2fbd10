// What heavy work costs the supervisor.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createStudy } from '../experiments/study.ts';
import { writePdf } from '../literature/support/pdf.ts';
import { serveLiterature } from '../literature/support/services.ts';
import { benchmark, median, ms, percentile } from './measure.ts';
import { cpuMilliseconds, openOrx, openTmux, standIn } from './multiplexers.ts';
import { randomPage, trainingLog } from './seeding.ts';

const KEYS = 500;
/** Writes a megabyte every 50 ms, and catches up when it falls behind. */
const LOGGER = `const { readFileSync, writeFileSync } = require('node:fs');
const block = readFileSync('block');
let written = 0;
setInterval(() => {
  for (; written < process.uptime() * 20e6; written += block.length) writeFileSync(1, block);
}, 50);`;

benchmark('key to echo under load', async (record) => {
  const { world, node } = await createStudy({ 'logger.cjs': LOGGER, block: trainingLog(8000) });
  (await serveLiterature(world)).stop();
  await world.ok(['config', 'set', 'local.slots', '2']);
  await node('baseline');
  await node('logging', 'baseline', { 'job.sh': 'node logger.cjs' });
  await node('saving', 'baseline', { 'job.sh': 'truncate -s 2G model.pt; echo "loss: 1"' });
  const saved = await world.json(['exp', 'run', 'saving']);
  await world.ok(['exp', 'wait', 'saving']);
  const outside = await openOrx(world, [standIn('echo')]);
  const peer = await openTmux(world, [standIn('echo')]);
  for (const one of [outside, peer]) await one.echoTimes(40);
  const { logPath } = await world.json(['exp', 'run', 'logging']);
  const logged = () => (existsSync(logPath) ? statSync(logPath).size : 0);
  await expect.poll(logged).toBeGreaterThan(0);

  const pid = Number(await world.supervisorPid());

  let isTyping = true;
  const repeat = async (work: (round: number) => Promise<unknown>) => {
    let rounds = 0;
    while (isTyping) await work(rounds++);
    return rounds;
  };
  const pdf = writePdf(Array.from({ length: 15 }, randomPage));
  const work = Promise.all([
    repeat(async (round) => {
      world.write({ 'paper.pdf': Buffer.concat([pdf, Buffer.from(`%${round}\n`)]) }, world.home);
      expect((await world.json(['paper', join(world.home, 'paper.pdf'), '--page', '15'])).pageCount).toBe(15);
    }),
    repeat(() => world.ok(['manifest', saved.id, '--verify'])),
  ]);
  const [started, before, used] = [performance.now(), logged(), cpuMilliseconds(pid)];
  const times = await outside.echoTimes(KEYS);
  const elapsed = performance.now() - started;
  const [rate, share] = [(logged() - before) / 1000 / elapsed, (100 * (cpuMilliseconds(pid) - used)) / elapsed];
  const theirs = await peer.echoTimes(KEYS);
  isTyping = false;
  const [pdfs, hashings] = await work;
  await world.ok(['exp', 'cancel', 'logging']);
  record({
    measure: 'Key to echo while PDFs are read, 2 GB is hashed and a log grows at 20 MB/s: 99th percentile',
    result: `${ms(percentile(times, 0.99))}; median ${ms(median(times))}; tmux under the same load ${ms(percentile(theirs, 0.99))} and ${ms(median(theirs))} (${pdfs} PDFs, ${hashings} × 2 GB, ${rate.toFixed(0)} MB/s; main thread ${share.toFixed(0)}% busy)`,
    target: '≤ 20 ms',
    met: percentile(times, 0.99) <= 20 && rate >= 19,
  });
});
