/** What a run would leave out of, or fail to add to, the work in front of its caller. */

import { existsSync } from 'node:fs';
import { type Experiment, experiments } from '../../store/experiments.ts';
import type { Project } from '../../store/projects.ts';
import { askGit, git, uncommittedFiles } from '../platform/git.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { countOf, short, someOf } from '../text/phrases.ts';
import { describeHolder, holderOf } from './branches.ts';

/** An agent is refused for a doubt that has a `fix`, and the person too for one that `stopsAnyone`, unless the run is forced. */
export type Doubt = { problem: string; fix?: string; stopsAnyone?: boolean };

type Launch = { project: Project; experiment: Experiment; commit: string; checkout: string; startedAt?: string | null };

/** Commits on a detached HEAD that no branch holds. `startedAt` is where the session began. */
async function strayCommits({ checkout, commit, startedAt }: Launch): Promise<number> {
  const held = ['--branches', '--tags', '--remotes', commit, ...(startedAt ? [startedAt] : [])];
  return Number(await askGit(checkout, ['rev-list', '--count', 'HEAD', '--not', ...held]));
}

/** A repair of the baseline is easily committed on the branch that it was made from. */
async function branchAhead({ experiment, checkout, commit }: Launch): Promise<string | undefined> {
  if (experiment.frozen || experiment.parentId) return undefined;
  const current = await askGit(checkout, ['branch', '--show-current']);
  if (!current || current.startsWith('orx/')) return undefined;
  const counts = await askGit(checkout, ['rev-list', '--left-right', '--count', `${commit}...HEAD`]);
  return /^0\s+[1-9]/.test(counts ?? '') ? current : undefined;
}

async function unchangedParent({ db }: Workspace, launch: Launch): Promise<Experiment | undefined> {
  const { project, experiment, commit } = launch;
  if (experiment.frozen || !experiment.parentId) return undefined;
  const parent = experiments.require(db, experiment.parentId);
  const [own, ...others] = (
    await git(project.path, [
      'rev-parse',
      ...[commit, parent.commit, experiment.baseCommit].map((id) => `${id}^{tree}`),
    ])
  ).split('\n');
  return others.includes(own ?? '') ? parent : undefined;
}

export async function doubtsAbout(workspace: Workspace, launch: Launch): Promise<Doubt[]> {
  const { project, experiment, commit, checkout } = launch;
  const { slug, branch, frozen } = experiment;
  const [omitted, strays, ahead, parent, holder] = await Promise.all([
    uncommittedFiles(checkout),
    strayCommits(launch),
    branchAhead(launch),
    unchangedParent(workspace, launch),
    holderOf(project, experiment),
  ]);
  const other = holder !== checkout && holder !== undefined && existsSync(holder) ? holder : undefined;
  const holderName = other && describeHolder(workspace, project, other);
  const child = `create a child with \`orx create-experiment --parent ${slug} --title "…"\` and commit there`;
  const commitFix = frozen
    ? `${slug} is frozen, so ${child}`
    : holderName
      ? `${branch} is held by ${holderName}, so ${child}`
      : `Commit on ${branch}${holder ? '' : ` after \`git switch ${branch}\``}`;
  const uses = `The run uses commit ${short(commit)}`;
  const theirs = other ? await uncommittedFiles(other).catch(() => []) : [];
  const doubts: (Doubt | false)[] = [
    omitted.length > 0 && {
      problem: `${uses}, without the uncommitted changes to ${someOf(omitted)}.`,
      fix: commitFix,
    },
    strays > 0 && {
      problem: `${uses}, without the ${countOf(strays, 'commit')} on your detached HEAD.`,
      fix: `${commitFix} (\`git cherry-pick\` brings commits over)`,
    },
    ahead !== undefined && {
      problem: `${uses}, without the later commits on ${ahead}. To include them, cancel it, \`git branch -f ${branch} HEAD\` and run it again.`,
    },
    parent !== undefined && {
      problem: `${slug} does not differ from its parent ${parent.slug}.`,
      fix: commitFix,
      // A forgotten commit: the run would freeze the node without the very change that it is for.
      stopsAnyone: holder === checkout && omitted.length > 0,
    },
    theirs.length > 0 && { problem: `${uses}, without the uncommitted changes to ${someOf(theirs)} in ${holderName}.` },
  ];
  return doubts.filter((doubt) => doubt !== false);
}
