// A workspace of any size. One real session and run are copied, since making thousands would take an hour.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { saveText } from '../../source/literature/library/shelf.ts';
import { unconfirmedRecord } from '../../source/literature/registries/record.ts';
import type { Db } from '../../store/database.ts';
import { experiments } from '../../store/experiments.ts';
import { openStore } from '../../store/open.ts';
import { results } from '../../store/results.ts';
import { runs } from '../../store/runs.ts';
import { sessions } from '../../store/sessions.ts';
import { appendTranscript } from '../../store/transcript.ts';
import { noteEnding } from '../../store/wakes.ts';
import { createStudy } from '../experiments/study.ts';
import { serveLiterature } from '../literature/support/services.ts';
import type { World } from '../support/world.ts';

/** Each experiment but the baseline has ten runs. */
export type Size = { sessions: number; experiments: number; papers: number; files: number; logBytes: number };

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const parentOf = (index: number) => Math.floor((index - 1) / 4);

let seed = 1;
/** Words follow Zipf's law, so `w1` is on every page and `w9000` on few. */
export function randomPage() {
  const word = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return `w${Math.floor(30_000 ** (seed / 2_147_483_647))}`;
  };
  return Array.from({ length: 40 }, () => Array.from({ length: 14 }, word).join(' ')).join('\n');
}

export const trainingLog = (steps: number) =>
  range(steps)
    .map(
      (step) =>
        `step ${step}/9000000 (${(step / 9e4).toFixed(2)}%) | loss: ${(9 / (step + 1) ** 0.1).toFixed(6)} | lrm: 0.03 | dt: 1609.34ms | tok/sec: 10,180 | mfu: 41.20 | epoch: 1 | total time: 3.10m\n`,
    )
    .join('');

/** The papers `pmid:1` and onwards, in one transaction. */
export async function seedPapers(db: Db, count: number, pageCount = 5) {
  db.sqlite.exec('BEGIN');
  for (let n = 1; n <= count; n++) {
    const pages = range(pageCount).map(() => ({ heading: null, text: randomPage() }));
    const record = unconfirmedRecord(`pmid:${n}`, { title: `Paper ${n}` });
    await saveText(db, record, { kind: 'pdf', origin: 'a file', pages });
  }
  db.sqlite.exec('COMMIT');
}

/** Fills the repository, and gives each node a commit of its own. Returns those, the baseline's first. */
function seedCommits(world: World, size: Size) {
  const file = (path: string, text: string) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`;
  const commit = (branch: string, from: string) =>
    `commit refs/heads/${branch}\ncommitter Test <test@example.org> 1700000000 +0000\ndata 4\nSeed\nfrom ${from}\n`;
  const branches = range(size.experiments).map((index) => (index === 0 ? 'orx/baseline' : `orx/variant-${index}`));
  const input = branches.map((branch, index) =>
    index === 0
      ? commit(branch, 'trunk^0') +
        range(size.files)
          .map((n) => file(`src/${Math.floor(n / 5000)}/${Math.floor(n / 100)}/${n}.py`, `value = ${n}\n`))
          .join('')
      : commit(branch, `refs/heads/${branches[parentOf(index)]}`) + file('settings.py', `variant = ${index}\n`),
  );
  const git = (args: string[], lines: string[]) =>
    execFileSync('git', args, { cwd: world.project, env: world.env, input: lines.join(''), encoding: 'utf8' });
  git(['fast-import', '--quiet'], input);
  world.git(['merge', '--quiet', '--ff-only', '--no-stat', 'orx/baseline']);
  const names = branches.map((branch) => `${branch}\n`);
  return git(['cat-file', '--batch-check=%(objectname)'], names).trim().split('\n');
}

function seedTree(world: World, db: Db, runId: string, commits: string[]) {
  const [run, result] = [runs.require(db, runId), results.require(db, runId)];
  const root = experiments.require(db, run.experimentId);
  const kept = ['log', 'exit', 'manifest.json'].map((name) => [
    name,
    readFileSync(join(world.data, 'runs', runId, name)),
  ]);
  const idOf = (index: number) => (index === 0 ? root.id : `node${String(index).padStart(6, '0')}`);
  experiments.update(db, root.id, { commit: commits[0], baseCommit: commits[0] });
  runs.update(db, runId, { commit: commits[0] });
  for (const index of range(commits.length).slice(1)) {
    const values = range(10).map((repeat) => 1 + ((index * 7919 + repeat) % 1000) / 1e4);
    const ids = range(10).map((repeat) => `run${String(10 * index + repeat).padStart(7, '0')}`);
    const [slug, commit] = [`variant-${index}`, commits[index]];
    experiments.insert(db, {
      ...root,
      ...{ id: idOf(index), slug, title: `Variant ${index}`, branch: `orx/${slug}`, commit },
      ...{ parentId: idOf(parentOf(index)), baseCommit: commits[parentOf(index)] },
      tally: { ...root.tally, runCount: 10, measurements: [{ ...root.tally.measurements[0], values, runId: ids[9] }] },
    });
    for (const [repeat, id] of ids.entries()) {
      runs.insert(db, { ...run, id, experimentId: idOf(index), commit, repeat });
      results.insert(db, { ...result, id, value: values[repeat] });
      noteEnding(db, id);
      mkdirSync(join(world.data, 'runs', id, 'work'), { recursive: true });
      world.write(Object.fromEntries(kept), join(world.data, 'runs', id));
    }
  }
}

/** git knows their worktrees, but these hold no files, which would run to millions. */
function seedSessions(world: World, db: Db, templateId: string, count: number) {
  const template = sessions.require(db, templateId);
  for (const index of range(count).slice(1)) {
    const id = `past${String(index).padStart(6, '0')}`;
    const [worktree, record] = [join(dirname(template.worktree), id), join(world.project, '.git/worktrees', id)];
    sessions.insert(db, { ...template, id, token: id, title: `Question ${index}`, worktree, turn: 10 });
    for (const entry of range(20))
      appendTranscript(db, id, { turn: 1 + (entry >> 1), role: entry % 2 ? 'assistant' : 'user', text: randomPage() });
    world.write({ '.git': `gitdir: ${record}\n` }, worktree);
    world.write({ HEAD: `${template.baseCommit}\n`, commondir: '../..\n', gitdir: `${worktree}/.git\n` }, record);
  }
}

/** Its supervisor is down. The run of `baseline` has the long log. */
export async function seedWorkspace(size: Size) {
  const study = await createStudy({ 'job.sh': 'seq 30 | sed "s/.*/step & loss: 1.& accuracy: 0.&/"; echo 1 >model' });
  const { world } = study;
  await serveLiterature(world, [
    { title: 'Sleep and memory', arxiv: '2101.10000', pmid: '99999999', pages: ['Sleep'] },
  ]);
  await study.node('baseline');
  const [run, session] = [await study.run('baseline'), await world.agent()];
  const { artifactsDir } = await world.json(['project', 'view']);
  await world.ok(['down']);
  await expect.poll(() => world.supervisorPid()).toBe(null);

  const commits = seedCommits(world, size);
  const db = openStore(join(world.data, 'orx.db'));
  db.transaction(() => {
    seedTree(world, db, run.id, commits);
    seedSessions(world, db, session.id, size.sessions);
  });
  await seedPapers(db, size.papers);
  db.sqlite.close();
  world.write(Object.fromEntries(range(size.sessions).map((n) => [`report-${n}.md`, 'A report.\n'])), artifactsDir);
  const block = Buffer.from(trainingLog(Math.min(500_000, size.logBytes / 100)));
  while (statSync(run.logPath).size < size.logBytes) appendFileSync(run.logPath, block);
  return world;
}
