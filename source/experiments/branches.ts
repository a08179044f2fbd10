/** What git says of the experiments' branches, against what orx recorded. */

import { type Experiment, experiments, experimentsOf } from '../../store/experiments.ts';
import type { Project } from '../../store/projects.ts';
import { sessionsOf } from '../../store/sessions.ts';
import { Failure } from '../platform/failure.ts';
import { askGit, resolveCommit, worktreesOf } from '../platform/git.ts';
import { isRepository } from '../projects/location.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { short } from '../text/phrases.ts';
import { opening } from '../text/printable.ts';

const DELETED = 'deleted';

export const tipOf = (project: Project, { branch }: Experiment): Promise<string | null> =>
  resolveCommit(project.path, `refs/heads/${branch}`);

/** `seen` is the node as it was before git was asked. */
function recordTip({ db }: Workspace, seen: Experiment, tip: string | null | undefined): Experiment {
  const movedTo = tip === seen.commit ? null : (tip ?? DELETED);
  if (seen.frozen ? movedTo === seen.movedTo : !tip || tip === seen.commit) return seen;
  if (experiments.require(db, seen.id).frozen === seen.frozen)
    experiments.update(db, seen.id, seen.frozen ? { movedTo } : { commit: tip ?? seen.commit });
  return experiments.require(db, seen.id);
}

/** The node with its `commit` and `movedTo` up to date. */
export const refreshed = async (workspace: Workspace, project: Project, experiment: Experiment): Promise<Experiment> =>
  isRepository(project.path) ? recordTip(workspace, experiment, await tipOf(project, experiment)) : experiment;

export async function refreshedTree(workspace: Workspace, project: Project): Promise<Experiment[]> {
  const asked =
    isRepository(project.path) &&
    askGit(project.path, ['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads/orx/']);
  const all = experimentsOf(workspace.db, project.id);
  const listing = await asked;
  if (typeof listing !== 'string') return all;
  const tips = new Map(listing.split('\n').map((line) => line.split(' ') as [string, string]));
  return all.map((experiment) => recordTip(workspace, experiment, tips.get(experiment.branch)));
}

export function describeMove({ slug, branch, commit, movedTo }: Experiment): string | undefined {
  if (!movedTo) return undefined;
  const since = `after ${slug} was frozen. Reruns and children still use the frozen commit ${short(commit)}`;
  if (movedTo === DELETED)
    return `The branch ${branch} was deleted ${since}; \`git branch ${branch} ${short(commit)}\` puts it back.`;
  // Short enough to be its own slug.
  const child = `${slug.slice(0, 30).replace(/-$/, '')}-${short(movedTo)}`;
  return `The branch ${branch} was moved to ${short(movedTo)} ${since}. To keep the later commits as a child, put the branch back and run them:
  orx create-experiment --parent ${slug} --title ${child}
  git switch -C orx/${child} ${short(movedTo)}
  git branch -f ${branch} ${short(commit)}
  orx exp run ${child}`;
}

/** The commit that a run or a child of this node uses: the frozen one, else the branch's tip. */
export async function currentCommit(
  workspace: Workspace,
  project: Project,
  seen: Experiment,
  note: (text: string) => void,
): Promise<string> {
  const tip = await tipOf(project, seen);
  recordTip(workspace, seen, tip);
  const experiment = experiments.require(workspace.db, seen.id);
  const move = describeMove(experiment);
  if (move) note(move);
  if (experiment.frozen || tip) return experiment.commit;
  throw new Failure(
    'failed',
    `The branch ${experiment.branch} is gone. If you renamed it, rename it back. Otherwise restore it where orx last saw it: git branch ${experiment.branch} ${experiment.commit}`,
  );
}

/** The worktree that has the branch checked out. git lets only one do so. */
export async function holderOf(project: Project, { branch }: Experiment): Promise<string | undefined> {
  const all = isRepository(project.path) ? await worktreesOf(project.path) : [];
  return all.find((worktree) => worktree.branch === branch)?.path;
}

export function describeHolder({ db }: Workspace, project: Project, worktree: string): string {
  const session = sessionsOf(db, project.id).find((other) => other.baseCommit && other.worktree === worktree);
  return session ? `session ${session.id} ("${opening(session.title, 40)}")` : `the checkout ${worktree}`;
}
