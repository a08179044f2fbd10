import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../store/projects.ts';
import type { Session } from '../../store/sessions.ts';
import { Failure } from '../platform/failure.ts';
import { removeFolders } from '../platform/folders.ts';
import { askGit, git, gitDiff, gitList, uncommittedFiles, worktreesOf } from '../platform/git.ts';
import { inTurn } from '../platform/queues.ts';
import { gitDirectoriesOf, isRepository } from '../projects/location.ts';
import { short } from '../text/phrases.ts';

const hasCheckout = (session: Session): boolean => existsSync(join(session.worktree, '.git'));

/** git writes the index last, so a worktree without one was cut off while it was being made. */
const isWhole = (session: Session): boolean =>
  hasCheckout(session) && existsSync(join(gitDirectoriesOf(session.worktree).own, 'index'));

/** The commit that git last recorded for a worktree whose folder has gone. */
async function recordedHead(project: Project, session: Session): Promise<string | undefined> {
  const head = (await worktreesOf(project.path)).find(({ path }) => path === session.worktree)?.head;
  return head && /[^0]/.test(head) ? head : undefined;
}

/** Makes the worktree, detached, unless it is there. One that was removed by hand comes back at its last commit. */
export async function ensureWorktree(project: Project, session: Session): Promise<void> {
  const { baseCommit, worktree } = session;
  if (!existsSync(project.path))
    throw new Failure('failed', `The project's folder ${project.path} no longer exists. Restore it to go on.`);
  if (!baseCommit || isWhole(session)) return;
  await inTurn(project.path, async () => {
    const isNew = session.startedAt === null;
    const commit = (isNew ? undefined : await recordedHead(project, session)) ?? baseCommit;
    if (existsSync(worktree) && readdirSync(worktree).length > 0) {
      if (!isNew)
        throw new Failure(
          'failed',
          `${worktree} is no longer a worktree of ${project.path}. Move it away, and orx will make a new one.`,
        );
      await removeFolders(worktree);
    }
    await git(project.path, [
      '-c',
      'checkout.workers=0',
      'worktree',
      'add',
      '--force',
      '--force',
      '--detach',
      worktree,
      commit,
    ]);
  });
}

/** The commits on no branch that this worktree has stood on, also those that it has since left. */
async function strayCommits({ worktree, baseCommit }: Session, format: string): Promise<string[]> {
  const reflog = (await askGit(worktree, ['reflog', '--format=%H %gs', 'HEAD'])) ?? '';
  const visited = reflog
    .split('\n')
    .filter((line) => / (commit|merge|cherry-pick|revert)/.test(line))
    .map((line) => line.split(' ')[0] ?? '');
  const offBranches = async (tips: string[]): Promise<string[]> => {
    const args = ['log', `--format=${format}`, '--stdin', '--not', '--branches', '--tags', '--remotes'];
    return (await git(worktree, args, `${[...tips, `^${baseCommit}`].join('\n')}\n`)).split('\n').filter(Boolean);
  };
  // Walking the branches' reflogs takes time with the square of their number, so it is left for last.
  if (visited.length === 0 || (await offBranches([...visited, '^HEAD'])).length === 0) return offBranches(['HEAD']);
  // What a branch had and then lost, through an amend or a rebase, was given up on purpose.
  const onceOnBranches = new Set(
    (await askGit(worktree, ['log', '--walk-reflogs', '--branches', '--format=%H']))?.split('\n'),
  );
  return offBranches(['HEAD', ...visited.filter((commit) => !onceOnBranches.has(commit))]);
}

export type WorkAtRisk = { uncommitted: string[]; ignored: string[]; commits: string[] };

/** What removing the worktree would destroy, or leave on no branch. */
export async function workAtRisk(project: Project, session: Session): Promise<WorkAtRisk> {
  if (!session.baseCommit || !existsSync(session.worktree)) return { uncommitted: [], ignored: [], commits: [] };
  if (!isWhole(session))
    return { uncommitted: readdirSync(session.worktree).filter((name) => name !== '.git'), ignored: [], commits: [] };
  const [uncommitted, ignored, commits] = await Promise.all([
    uncommittedFiles(session.worktree),
    gitList(session.worktree, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard']),
    strayCommits(session, '%h %s'),
  ]);
  const isWork = (file: string): boolean => !project.links.includes(file);
  return {
    uncommitted: uncommitted.filter(isWork),
    ignored: ignored.filter(isWork),
    commits,
  };
}

/** Returns the refs that keep its commits on no branch reachable. */
export async function removeWorktree(project: Project, session: Session): Promise<string[]> {
  if (!session.baseCommit) return [];
  if (!isRepository(project.path)) return removeFolders(session.worktree).then(() => []);
  const commits = isWhole(session) ? await strayCommits(session, '%H') : [await recordedHead(project, session)];
  const own = commits.filter((commit): commit is string => commit !== undefined && commit !== session.baseCommit);
  const tips = own.length > 0 ? (await git(project.path, ['merge-base', '--independent', ...own])).split('\n') : [];
  const refOf = (commit: string): string => `refs/orx/sessions/${session.id}/${short(commit)}`;
  await inTurn(project.path, async () => {
    for (const commit of tips) await git(project.path, ['update-ref', refOf(commit), commit]);
    await removeFolders(session.worktree);
    await askGit(project.path, ['worktree', 'remove', '--force', '--force', session.worktree]);
  });
  return tips.map(refOf);
}

/** Everything that changed since the session began, committed or not. New files that git does not track yet are only named. */
export async function worktreeDiff(session: Session, format: 'patch' | 'summary'): Promise<string> {
  if (!session.baseCommit || !isWhole(session)) return '';
  const [diff, untracked] = await Promise.all([
    gitDiff(session.worktree, [format === 'patch' ? '--patch-with-stat' : '--stat=100,60,20', session.baseCommit]),
    gitList(session.worktree, ['ls-files', '-z', '--others', '--exclude-standard', '--directory']),
  ]);
  const added = untracked.map((file) => `new, untracked: ${file}`);
  return [diff, ...(format === 'patch' ? added : added.slice(0, 20))].filter(Boolean).join('\n');
}
