import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasFrozen } from '../../../store/experiments.ts';
import { type Project, projects } from '../../../store/projects.ts';
import { recentRuns } from '../../../store/runs.ts';
import { sessionsOf } from '../../../store/sessions.ts';
import { describeAbsence } from '../../experiments/judge.ts';
import { checkLinkable, linkInto, projectRelative, unlinkFrom } from '../../experiments/links.ts';
import { checkProtectable, recheckProtected } from '../../experiments/protected-paths.ts';
import { rereadLogs } from '../../experiments/readings.ts';
import { Failure } from '../../platform/failure.ts';
import { seriesNamed } from '../../runs/metrics/digest.ts';
import { Digests } from '../../runs/metrics/digests.ts';
import { isSameMetric, metricName, usualGoal } from '../../runs/metrics/labels.ts';
import { type Call, defineCommand } from '../command.ts';
import { settingsText, viewOf } from './project.ts';
import { checkoutOf, ownProject, projectArgument } from './subject.ts';

const RUNS_CONSULTED = 20;

const pathFlag = (help: string) => ({ value: 'PATH', many: true, help, callers: [] }) as const;

function edited(list: string[], added: string[], removed: string[], state: string): string[] {
  const unknown = removed.find((path) => !list.includes(path));
  if (unknown) throw new Failure('usage', `${unknown} is not ${state}. \`orx project view\` lists what is.`);
  return [...new Set([...list, ...added])].filter((path) => !removed.includes(path));
}

/** The last metric's goal says nothing about a new one. */
function goalFor(before: Project, metric: string | null): Project['goal'] {
  if (metric === null || isSameMetric(metric, before.metric)) return before.goal;
  return (before.metric === null ? before.goal : null) ?? usualGoal(metric);
}

/** A mistyped name would otherwise show only as a table with no ranks. */
async function noteAbsence(
  { workspace, note }: Pick<Call, 'workspace' | 'note'>,
  projectId: string,
  metric: string,
): Promise<void> {
  const latest = recentRuns(workspace.db, projectId, RUNS_CONSULTED).find(({ status }) => status === 'done');
  const digest = latest && (await workspace.use(Digests).of(latest.id, metric, true));
  if (digest && seriesNamed(digest, metric).length === 0)
    note(`The latest run of ${latest.slug} is done, but ${describeAbsence(digest, metric)}`);
}

export const projectEdit = defineCommand({
  name: 'project edit',
  summary: "Change a project's settings",
  details:
    'An agent may set the run command, metric and goal until the first node is frozen. Changing the metric re-reads the stored logs.',
  args: projectArgument,
  flags: {
    name: { value: 'NAME', help: 'Its name', callers: [] },
    'run-command': { value: 'COMMAND', help: 'The shell command that every run executes' },
    metric: {
      value: 'NAME',
      help: 'The metric that ranks the experiments; NAME@SERIES picks a series, and "" is none',
    },
    goal: { value: 'GOAL', choices: ['min', 'max'], help: 'Whether lower or higher is better' },
    link: pathFlag('An ignored path, such as data/ or .env, for worktrees and local runs to see'),
    unlink: pathFlag('Stop linking a path'),
    protect: pathFlag('A path, such as the evaluation script, that a ranked node may not change'),
    unprotect: pathFlag('Stop protecting a path'),
  },
  callers: ['agent'],
  async run(call) {
    const { workspace, flags, caller } = call;
    const { db } = workspace;
    const seen = ownProject(call, call.args.project);
    for (const flag of ['name', 'run-command'] as const)
      if (flags[flag]?.trim() === '') throw new Failure('usage', `--${flag} is blank.`);
    const [link = [], unlink = [], protect = [], unprotect = []] = [
      flags.link,
      flags.unlink,
      flags.protect,
      flags.unprotect,
    ].map((paths) => paths.map((path) => projectRelative(seen, checkoutOf(call, seen), call.cwd, path)));
    for (const path of link) await checkLinkable(seen, path);
    for (const path of protect) await checkProtectable(workspace, seen, path);

    const before = projects.require(db, seen.id);
    const metric = flags.metric === undefined ? before.metric : metricName(flags.metric) || null;
    const rules = {
      runCommand: flags['run-command'] ?? before.runCommand,
      metric,
      goal: flags.goal ?? goalFor(before, metric),
    };
    const changesRules = (['runCommand', 'metric', 'goal'] as const).some((rule) => rules[rule] !== before[rule]);
    if (caller.session && changesRules && hasFrozen(db, before.id, 'all'))
      throw new Failure(
        'refused',
        'A node is frozen, so only the person may change the run command, metric or goal. Vary the committed code instead, or ask them.',
      );
    projects.update(db, before.id, {
      ...rules,
      name: flags.name ?? before.name,
      links: edited(before.links, link, unlink, 'linked'),
      protectedPaths: edited(before.protectedPaths, protect, unprotect, 'protected'),
    });

    const project = projects.require(db, before.id);
    if (link.length + unlink.length > 0)
      for (const { baseCommit, worktree } of sessionsOf(db, project.id)) {
        if (!baseCommit || !existsSync(join(worktree, '.git'))) continue;
        for (const path of unlink) await unlinkFrom(project, worktree, path);
        await linkInto(project, worktree);
      }
    if (protect.length + unprotect.length > 0) await recheckProtected(workspace, project);
    if (metric !== before.metric) await rereadLogs(workspace, project.id);
    if (metric && metric !== before.metric) await noteAbsence(call, project.id, metric);
    if (project.runCommand !== before.runCommand && hasFrozen(db, project.id, 'all'))
      call.note(
        'Results from other run commands are not ranked with this one. `orx exp run EXP` reruns a node under it.',
      );
    return viewOf(workspace, project);
  },
  text: settingsText,
});
