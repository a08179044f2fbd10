/** What a parent is told when its helper has ended. */

import { existsSync } from 'node:fs';
import type { Db } from '../../store/database.ts';
import { experiments } from '../../store/experiments.ts';
import { runsOfSession } from '../../store/runs.ts';
import type { Session } from '../../store/sessions.ts';
import { type Spawn, type Stopper, spawns } from '../../store/spawns.ts';
import { findingsOf } from '../evidence/session-findings.ts';
import { within } from '../platform/deadline.ts';
import { explain } from '../platform/failure.ts';
import { worktreeDiff } from '../sessions/worktree.ts';
import { countOf, someOf } from '../text/phrases.ts';
import { opening } from '../text/printable.ts';
import { branchHeldBy } from './held-branch.ts';

const REPLY_LENGTH = 4000;
const MOST_FAULTS = 10;
const DIFF_PATIENCE_MS = 10_000;

const STOPS: Record<Stopper, string> = {
  parent: 'You cancelled it.',
  person: 'The person stopped it, so do not spawn it again unasked.',
  family: 'It was stopped along with your session.',
};

function explanationOf({ outcome, stoppedBy, attempts }: Spawn, { problem }: Session): string {
  const cause = opening(problem ?? 'No reason was given.', 800);
  if (outcome === 'finished') return 'finished.';
  if (outcome === 'failed') return `failed. ${cause}`;
  if (outcome === 'silent') return 'silent. It gave no reply, so the task is unconfirmed.';
  if (outcome === 'not-started') return `not started, after ${countOf(attempts, 'attempt')}. ${cause}`;
  return `interrupted. ${stoppedBy ? STOPS[stoppedBy] : 'It was stopped before it finished.'}`;
}

function replyOf({ outcome }: Spawn, { id, reply }: Session): string | undefined {
  if (!reply) return undefined;
  const kept = [...reply.slice(0, 2 * REPLY_LENGTH)].slice(0, REPLY_LENGTH).join('');
  const cut = kept === reply ? '' : `\n[Cut at ${REPLY_LENGTH} characters. \`orx session show ${id}\` shows the rest.]`;
  return `${outcome === 'finished' ? 'Its closing reply' : 'Its last reply, which may be incomplete'}:\n${kept}${cut}`;
}

function faultsOf(db: Db, { id }: Session): string | undefined {
  const faults = findingsOf(db, id).filter(({ verdict }) => verdict !== 'ok');
  if (faults.length === 0) return undefined;
  return [
    `orx could not confirm ${countOf(faults.length, 'citation')} of this helper, so do not pass on unchecked what rests on:`,
    ...faults
      .slice(0, MOST_FAULTS)
      .map(({ verdict, target, detail }) => opening(`- ${verdict}: ${target}: ${detail}`, 300)),
    ...(faults.length > MOST_FAULTS ? [`\`orx check --session ${id}\` lists them all.`] : []),
  ].join('\n');
}

function runsOf(db: Db, { id }: Session): string | undefined {
  const launched = runsOfSession(db, id).toReversed();
  if (launched.length === 0) return undefined;
  const listed = launched.map(
    (run) => `${run.id} of ${experiments.require(db, run.experimentId).slug} (${run.status})`,
  );
  const advice = launched.some(({ endedAt }) => endedAt === null)
    ? ' Nobody waits for those that are still going: use `orx exp wake EXP` or `orx exp cancel EXP`.'
    : '';
  return `Its runs: ${someOf(listed)}.${advice}`;
}

/** A worktree that git cannot read, or reads slowly, must not keep the report from the parent. */
function changesOf(helper: Session): Promise<string> {
  const fallback = `\`orx session diff ${helper.id}\` shows what changed there.`;
  const summary = worktreeDiff(helper, 'summary').then(
    (diff) => (diff ? `Nothing is merged back. ${fallback}\n${diff}` : 'Nothing changed there.'),
    (error: unknown) => `Its changes could not be read: ${opening(explain(error), 300)}`,
  );
  return within({ ms: DIFF_PATIENCE_MS, late: () => fallback }, () => summary);
}

async function workOf(helper: Session): Promise<string> {
  if (helper.state === 'archived') return 'The person has archived or deleted it, so do not rely on its worktree.';
  if (!helper.baseCommit) return `It worked directly in ${helper.worktree}, which has no commit to compare with.`;
  if (!existsSync(helper.worktree)) return `Its worktree, ${helper.worktree}, does not exist.`;
  const branch = branchHeldBy(helper);
  const holding = branch
    ? `\nIt holds the branch ${branch}, which you can read with \`git switch --detach ${branch}\`.`
    : '';
  return `Its worktree: ${helper.worktree}\n${await changesOf(helper)}${holding}`;
}

export async function composeReport(db: Db, helper: Session): Promise<string> {
  const faults = faultsOf(db, helper);
  const work = await workOf(helper);
  const spawn = spawns.require(db, helper.id);
  return [
    `Helper ${helper.id} ("${opening(helper.title, 60)}") ended: ${explanationOf(spawn, helper)}\nIts brief began: ${spawn.briefOpening}`,
    replyOf(spawn, helper),
    faults,
    runsOf(db, helper),
    work,
  ]
    .filter(Boolean)
    .join('\n\n');
}
