import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, statSync, watch } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { createStudy } from '../experiments/study.ts';
import { LEADER, openTui } from '../support/terminal.ts';
import { benchmark, interleaved, median, ms, type Row, timed } from './measure.ts';
import { residentMegabytes } from './multiplexers.ts';
import { seedWorkspace, trainingLog } from './seeding.ts';

const ROUNDS = 9;
/** Lets a client start and connect, which nothing announces and which is not part of the measure. */
const SETTLE_MS = 400;
const AGENT = `printf %s "$ORX_TOKEN" >"$HOME/token"
while orx hook next | { read -r line && : >"$HOME/marks/woken" && cat >>"$HOME/heard"; }; do orx hook end </dev/null; done`;

const atMost = (measure: string, time: number, target: number): Row => ({
  measure,
  result: ms(time),
  target: `at most ${target} ms`,
  met: time <= target,
});

benchmark('the end of a run', async (record) => {
  const { world, node } = await createStudy({ 'job.sh': 'read -r loss <"$HOME/go"; echo "loss: $loss"' });
  const marks = join(world.home, 'marks');
  mkdirSync(marks);
  execFileSync('mkfifo', [join(world.home, 'go')]);
  await world.ok(['harness', 'add', 'marker', '--', 'sh', '-c', AGENT]);
  const agent = await world.json(['session', 'new', '--harness', 'marker', '--allow-runs', 'all']);
  await world.until(agent.id, 'idle');
  const env = { ORX_TOKEN: readFileSync(join(world.home, 'token'), 'utf8') };

  const [waits, wakes]: number[][] = [[], []];
  for (let round = 0; round < 2 * ROUNDS; round++) {
    // Each run freezes a new node, which is the slowest way to end.
    const { slug } = await node('round', round === 0 ? undefined : 'round');
    const isWake = round % 2 === 1;
    const run = await world.json(['exp', 'run', slug, '--force'], isWake ? { env } : {});
    const waiting = isWake ? undefined : world.start(['exp', 'wait', slug]).result;
    const watcher = watch(marks);
    const told = waiting ?? new Promise((resolve) => watcher.once('change', resolve));
    const go = await open(join(world.home, 'go'), 'w');
    await delay(SETTLE_MS);
    (isWake ? wakes : waits).push(await timed(() => Promise.all([go.write(`${round}\n`), told])));
    watcher.close();
    await go.close();
    if (waiting) expect((await waiting).stdout).toBe(`${run.id} done\n`);
    else await expect.poll(() => readFileSync(join(world.home, 'heard'), 'utf8')).toMatch(`loss is ${round} `);
  }
  record(atMost("a run's exit to `exp wait` returning", median(waits), 50));
  record(atMost("a run's exit to its wake-up reaching an idle agent", median(wakes), 50));
});

benchmark('large logs', async (record) => {
  const { world, node, run } = await createStudy();
  await node('baseline');
  const [small, large] = [await run('baseline'), await run('baseline')];
  appendFileSync(small.logPath, trainingLog(8));
  const block = Buffer.from(trainingLog(500_000));
  let blocks = 0;
  for (; statSync(large.logPath).size < 1e9; blocks++) appendFileSync(large.logPath, block);

  const tail = (id: string) => async () => expect((await world.ok(['logs', id])).stdout).toMatch(/3\.10m\n$/);
  const tails = await interleaved(ROUNDS, { small: tail(small.id), large: tail(large.id) });
  const ratio = tails.large / tails.small;
  record({
    measure: 'the tail of a 1 GB log against that of a 1 KB log',
    result: `${ratio.toFixed(2)}× (${ms(tails.large)})`,
    target: 'at most 1.5×',
    met: ratio <= 1.5,
  });

  const pid = Number(await world.supervisorPid());
  const megabytes = () => residentMegabytes(pid);
  const before = megabytes();
  let peak = before;
  const sampler = setInterval(() => {
    peak = Math.max(peak, megabytes());
  }, 500);
  const time = await timed(async () => {
    const { stdout } = await world.ok(['metrics', large.id]);
    expect(stdout).toMatch(new RegExp(`tok/sec +${blocks} +500000 +10180 +499999 +${blocks * 500_000 + 1}\n`));
  });
  clearInterval(sampler);
  const rate = statSync(large.logPath).size / 1000 / time;
  record({
    measure: 'reading every metric of a 1 GB log',
    result: `${rate.toFixed(0)} MB/s, in ${(peak - before).toFixed(0)} MB more memory`,
    target: 'at least 50 MB/s, in bounded memory',
    met: rate >= 50 && peak - before < 100,
  });
});

benchmark('a tree of 1,000 nodes and 10,000 runs', async (record) => {
  const world = await seedWorkspace({ sessions: 1, experiments: 1001, papers: 0, files: 10, logBytes: 0 });
  expect(await world.json(['runs'])).toHaveLength(10_001);
  const prints = (line: string, expected: string) => async () =>
    expect((await world.ok(line.split(' '))).stdout).toContain(expected);
  const times = await interleaved(ROUNDS, {
    '`runs` (the newest 100)': prints('runs', 'variant-999'),
    '`runs --json` (all)': prints('runs --json', 'variant-1"'),
    '`project view`': prints('project view', 'variant-999'),
    '`exp compare`': prints('exp compare', 'variant-999'),
  });
  for (const [name, time] of Object.entries(times))
    record(atMost(`${name}, with 1,000 nodes and 10,000 runs`, time, 100));

  const terminal = await openTui(world, [], { columns: 200, rows: 50 });
  const drawn = (isShown: boolean) =>
    new Promise<void>((resolve) => {
      const listener = terminal.emulator.terminal.onWriteParsed(() => {
        if (terminal.text.includes('/1001 ') !== isShown) return;
        listener.dispose();
        resolve();
      });
    });
  const openings = [];
  for (let round = 0; round < ROUNDS; round++) {
    await delay(SETTLE_MS);
    openings.push(await timed(() => Promise.all([drawn(true), terminal.type(`${LEADER}e`)])));
    await Promise.all([drawn(false), terminal.type(`${LEADER}x`)]);
  }
  record(atMost('a key to the tree on screen, with 1,000 nodes and 10,000 runs', median(openings), 100));
});
