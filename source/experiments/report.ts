/** Telling agents and people how a run ended. */

import { experiments, lineageOf } from '../../store/experiments.ts';
import { projects } from '../../store/projects.ts';
import { results } from '../../store/results.ts';
import type { Run } from '../../store/runs.ts';
import { markTold } from '../../store/wakes.ts';
import { logPath } from '../runs/files.ts';
import { displayedLines } from '../runs/log-text.ts';
import { readTail } from '../runs/logs.ts';
import { post, withdraw } from '../sessions/inbox.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { short } from '../text/phrases.ts';
import { type TreeNode, treeOf } from './tree.ts';
import { adviceOn, describeAgainstParent, describeValue } from './wording.ts';

const LAST_LINES = 12;
const LAST_BYTES = 64 * 1024;
const LONGEST_LINE = 300;

const subjectOf = (runId: string): string => `run:${runId}`;

export async function lastLogLines({ paths }: Workspace, runId: string): Promise<string> {
  const text = (await readTail(logPath(paths, runId), LAST_BYTES)).bytes.toString().trimEnd();
  return displayedLines(text.split('\n').slice(-LAST_LINES).join('\n'))
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line))
    .join('\n');
}

/** What an ended run means for its node, a sentence or two to a line. It names no rank, so the node's lineage is tree enough. */
export function consequencesOf(workspace: Workspace, run: Run): string[] {
  const { db } = workspace;
  const project = projects.require(db, run.projectId);
  const [node, parent] = treeOf(workspace, project, lineageOf(db, run.experimentId)).reverse() as [TreeNode, TreeNode?];
  const result = results.get(db, run.id);
  const child = experiments.get(db, result?.childId ?? '');
  const counts = result?.isAnswer && run.commit === node.commit;
  const repair = run.status === 'cancelled' ? '' : `: commit a repair on ${node.branch}, and run it again`;
  return [
    result?.value != null &&
      `${project.metric} ${counts ? 'is' : 'had reached'} ${result.value} (log line ${result.line}).`,
    counts && node.values.length > 1 && `${node.slug} now has ${describeValue(node)}.`,
    counts && describeAgainstParent(node, parent),
    counts && node.unranked && `It is not ranked: ${node.unranked}. \`orx exp compare\` says more.`,
    node.frozen
      ? `${node.slug} is frozen at ${short(node.commit)}${counts ? '' : ', and this run does not count towards it'}. To build on it: orx create-experiment --parent ${node.slug} --title "…"`
      : (adviceOn(node) ?? `${node.slug} is still provisional${repair}.`),
    child &&
      `The commits made while it ran are now its provisional child ${child.slug}. A worktree that was on ${node.branch} is on ${child.branch}.`,
  ].filter((line) => typeof line === 'string');
}

export function postWakeUp(workspace: Workspace, run: Run, sessionId: string, lastLines: string): void {
  const { slug } = experiments.require(workspace.db, run.experimentId);
  const isOverruled = run.status === 'cancelled' && run.cancelledBy !== sessionId;
  const text = [
    `Run ${run.id} of ${slug} ended: ${run.status}${run.reason ? ` (${run.reason})` : ''}.`,
    ...(isOverruled ? ['Someone else cancelled it, so do not relaunch it.'] : consequencesOf(workspace, run)),
    lastLines === '' ? 'Its log is empty.' : `\`orx logs ${run.id}\` shows its log, which ends:\n${lastLines}`,
  ].join('\n');
  post(workspace, sessionId, { kind: 'notice', subject: subjectOf(run.id), text });
  markTold(workspace.db, sessionId, run.id);
}

/** The caller has learnt of the end some other way, and needs no wake-up for it. */
export function noteTold({ db }: Workspace, listener: string, runIds: string[]): void {
  db.transaction(() => {
    for (const id of runIds) markTold(db, listener, id);
    withdraw(db, listener, ...runIds.map(subjectOf));
  });
}
