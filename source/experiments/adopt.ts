/** Brings a node's changes to the person's branch, staged and not committed. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Experiment, experiments } from '../../store/experiments.ts';
import { Failure } from '../platform/failure.ts';
import { askGit, git, gitList, uncommittedFiles } from '../platform/git.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { someOf } from '../text/phrases.ts';

export type Adoption = { branch: string; files: string[] };

const changedFiles = (checkout: string, ...selection: string[]): Promise<string[]> =>
  gitList(checkout, ['diff', '--name-only', '--no-renames', '-z', ...selection]);

function inBoth(first: string[], second: string[]): string[] {
  const others = new Set(second);
  return first.filter((file) => others.has(file));
}

/** An ancestor that was adopted earlier is in the person's files but not in their history, and would conflict with its own children. */
async function baseFor({ db }: Workspace, checkout: string, experiment: Experiment, fork: string): Promise<string> {
  for (let id = experiment.parentId; id !== null; ) {
    const { commit, parentId } = experiments.require(db, id);
    const [own, differing] = await Promise.all([
      changedFiles(checkout, fork, commit),
      changedFiles(checkout, 'HEAD', commit),
    ]);
    const isAfterFork = (await askGit(checkout, ['merge-base', '--is-ancestor', fork, commit])) !== null;
    const isInNode = (await askGit(checkout, ['merge-base', '--is-ancestor', commit, experiment.commit])) !== null;
    if (isAfterFork && isInNode && inBoth(own, differing).length === 0) return commit;
    id = parentId;
  }
  return fork;
}

export async function adoptExperiment(
  workspace: Workspace,
  checkout: string,
  experiment: Experiment,
): Promise<Adoption> {
  const { slug, commit } = experiment;
  const [dirty, branch, fork] = await Promise.all([
    uncommittedFiles(checkout),
    askGit(checkout, ['branch', '--show-current']),
    askGit(checkout, ['merge-base', 'HEAD', commit]),
  ]);
  if (dirty.length > 0)
    throw new Failure(
      'refused',
      `${checkout} has uncommitted changes to ${someOf(dirty)}. Commit or stash them first.`,
    );
  if (!branch || branch.startsWith('orx/'))
    throw new Failure('refused', `${checkout} is on ${branch || 'no branch'}. Switch to a branch of your own first.`);
  if (!fork)
    throw new Failure('refused', `${branch} shares no history with ${slug}. Switch to the branch it came from.`);

  const base = await baseFor(workspace, checkout, experiment, fork);
  // git overwrites an ignored file without asking.
  const [added, lacking] = await Promise.all([
    changedFiles(checkout, '--diff-filter=A', base, commit),
    changedFiles(checkout, '--diff-filter=A', 'HEAD', commit),
  ]);
  const inTheWay = inBoth(added, lacking).filter((file) => existsSync(join(checkout, file)));
  if (inTheWay.length > 0)
    throw new Failure('refused', `${slug} would overwrite your ignored ${someOf(inTheWay)}. Move that away first.`);

  await askGit(checkout, ['update-index', '-q', '--refresh']);
  try {
    await git(checkout, ['merge-recursive', base, '--', 'HEAD', commit]);
  } catch (error) {
    const conflicts = await changedFiles(checkout, '--diff-filter=U');
    await git(checkout, ['reset', '--quiet', '--merge']);
    if (conflicts.length === 0) throw error;
    throw new Failure(
      'refused',
      `${slug} conflicts with ${branch} in ${someOf(conflicts)}. Nothing was changed. To resolve it by hand: git merge --squash ${commit}`,
    );
  }
  return { branch, files: await changedFiles(checkout, '--cached') };
}
