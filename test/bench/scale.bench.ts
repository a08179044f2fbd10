// Every command and view, on a small workspace and a large one. ORX_BENCH_SCALE multiplies the large one's counts.
import { describe, expect } from 'vitest';
import { views } from '../../components/views.ts';
import { matchCommand, withCommandName } from '../../source/commands/parse.ts';
import { commands } from '../../source/commands/table.ts';
import { benchmark, median, ms } from './measure.ts';
import { type Timing, Tour } from './scale-tour.ts';
import { type Size, seedWorkspace } from './seeding.ts';

const SCALE = Number(process.env.ORX_BENCH_SCALE ?? 1);
const SMALL: Size = { sessions: 3, experiments: 5, papers: 5, files: 50, logBytes: 1e4 };
const LARGE: Size = {
  sessions: 200 * SCALE,
  experiments: 1000 * SCALE,
  papers: 1000 * SCALE,
  files: 50_000 * SCALE,
  logBytes: 1e9,
};
const LEFT_OUT = { demo: 'makes a project of its own', 'compute login': 'needs a host and a password' };

type Pair = Timing & { small: number };

async function tour(size: Size, report: (timing: Timing) => void) {
  const world = await seedWorkspace(size);
  await new Tour(world, report).take();
  await world.destroy();
}

const print = (cells: string[], rest = '') =>
  process.stdout.write(`${cells.map((cell) => cell.padStart(12)).join('')}  ${rest}\n`);

const slowest = (pairs: Pair[], count: number) => pairs.toSorted((a, b) => b.time - a.time).slice(0, count);

describe('at scale', { timeout: 600_000 * SCALE }, () => {
  benchmark('every command and view', async (record) => {
    const smallTimes: number[] = [];
    await tour(SMALL, ({ time }) => smallTimes.push(time));
    const pairs: Pair[] = [];
    print(['small', 'large', 'stall']);
    await tour(LARGE, (timing) => {
      const { time, stall, label, bulk } = timing;
      const small = smallTimes[pairs.length];
      pairs.push({ ...timing, small });
      print([small, time, stall].map(ms), bulk ? `${label} (${bulk})` : label);
    });

    const timedNames = new Set(
      pairs.flatMap(({ argv }) => (argv ? matchCommand(commands, withCommandName(argv))?.name : [])),
    );
    expect(commands.map(({ name }) => name).filter((name) => !timedNames.has(name))).toEqual(Object.keys(LEFT_OUT));
    // The welcome is for a project that has no session.
    expect(Object.keys(views).filter((name) => !pairs.some(({ view }) => view === name))).toEqual(['welcome']);
    const counts = [LARGE.sessions, LARGE.experiments, 10 * LARGE.experiments, LARGE.papers, LARGE.files];
    const [sessions, experiments, runs, papers, files] = counts.map((count) => count.toLocaleString('en'));
    const reasons = Object.entries(LEFT_OUT).map(([name, reason]) => `\`${name}\` ${reason}`);
    record({
      measure: `Commands timed with ${sessions} sessions, ${experiments} experiments, ${runs} runs, ${papers} papers, a 1 GB log and ${files} files`,
      result: `${timedNames.size} of ${commands.length}; ${reasons.join(', and ')}`,
      target: 'each succeeds',
      met: true,
    });

    const compare = (measure: string, { time, small }: Pick<Pair, 'time' | 'small'>, limit: number) =>
      record({ measure, result: `${ms(time)}; small ${ms(small)}`, target: `≤ ${ms(limit)}`, met: time <= limit });
    const [frame] = pairs.filter(({ label }) => label === 'first frame');
    const typed = pairs.filter((pair) => pair.argv && pair !== frame);
    const middle = { time: median(typed.map(({ time }) => time)), small: median(typed.map(({ small }) => small)) };
    compare('The median command there', middle, 1.5 * middle.small);
    for (const pair of slowest(
      typed.filter(({ bulk }) => !bulk),
      2,
    ))
      compare(`Slowest of those that go through no files or logs: \`${pair.label}\``, pair, 1000);
    for (const pair of slowest(
      typed.filter(({ bulk }) => bulk),
      3,
    ))
      compare(`Slowest of all: \`${pair.label}\`, which goes through ${pair.bulk}`, pair, 20_000 * SCALE);
    for (const pair of slowest(
      pairs.filter(({ view, bulk }) => view && !bulk),
      1,
    ))
      compare(`Slowest view there (${pair.label})`, pair, 100);
    compare('First frame there', frame, 250);
    const [{ label, stall }] = pairs.filter((pair) => pair.label !== 'down').toSorted((a, b) => b.stall - a.stall);
    record({
      measure: `The longest that a key would have waited there: \`${label}\``,
      result: ms(stall),
      target: '≤ 100 ms',
      met: stall <= 100,
    });
  });
});
