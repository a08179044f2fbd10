/** Judges links to code at an experiment's commit. */

import { projects } from '../../../store/projects.ts';
import { runs } from '../../../store/runs.ts';
import { findExperiment } from '../../experiments/find.ts';
import { Failure } from '../../platform/failure.ts';
import { askGit, gitOutput, resolveCommit } from '../../platform/git.ts';
import { countOf, short } from '../../text/phrases.ts';
import type { CheckContext } from '../context.ts';
import type { Citation } from '../documents/citation.ts';
import type { Judgement } from '../finding.ts';
import { remembered } from '../remembered.ts';
import { formatLines, numberedLines, parseResultLink } from './result-link.ts';

const LARGEST_FILE = 8 * 2 ** 20;

export class FileJudge {
  constructor(private readonly context: CheckContext) {}

  /** A run's id names its commit too, which pins the code of a node that is not frozen yet. */
  private readonly commitOf = remembered(async (reference) => {
    const { db } = this.context.workspace;
    const run = runs.get(db, reference);
    if (run) return { repository: projects.require(db, run.projectId).path, commit: run.commit };
    const { projectId, frozen, commit, branch } = findExperiment(db, this.context.projectId(), reference);
    const repository = projects.require(db, projectId).path;
    return { repository, commit: (!frozen && (await resolveCommit(repository, `refs/heads/${branch}`))) || commit };
  });

  private readonly linesOf = remembered(async (repository, object) => {
    const size = await askGit(repository, ['cat-file', '-s', object]);
    if (size === null) return 'absent';
    if (Number(size) > LARGEST_FILE) return 'too large';
    const text = await gitOutput(repository, ['cat-file', 'blob', object]).catch(() => '');
    return text === '' ? [] : text.replace(/\n$/, '').split('\n');
  });

  async judge({ target }: Citation): Promise<Judgement> {
    const link = parseResultLink(target);
    if (!link?.path)
      return {
        verdict: 'invalid-id',
        detail: 'Write orx:file/EXP/PATH, with #L12 or #L12-L20 for lines, which count from 1.',
      };
    const found = await this.commitOf(link.reference).catch((error: unknown) => {
      if (error instanceof Failure) return error;
      throw error;
    });
    if (found instanceof Failure) return { verdict: 'not-found', detail: found.message };
    const { repository, commit } = found;
    const { path, lines: cited } = link;
    const at = `at commit ${short(commit)}`;
    const lines = await this.linesOf(repository, `${commit}:${path}`);
    if (lines === 'absent')
      return {
        verdict: 'not-found',
        detail: `There is no ${path} ${at}. Give its path from the top of the repository.`,
      };
    if (lines === 'too large')
      return {
        verdict: cited ? 'unverifiable' : 'ok',
        detail: `${path} exists ${at}, but is too large to read by line.`,
      };
    if (cited && cited.last > lines.length)
      return {
        verdict: 'not-found',
        detail: `${path} has ${countOf(lines.length, 'line')} ${at}. Cite lines of that version.`,
      };
    const { first, last } = cited ?? { first: 1, last: 200 };
    return {
      verdict: 'ok',
      detail: cited ? `${path} has ${formatLines(cited)} ${at}.` : `${path} exists ${at}.`,
      source: { kind: 'file', commit, path, line: cited?.first },
      excerpt: numberedLines(lines.slice(first - 1, last), first),
    };
  }
}
