/** The rules that keep one request from growing into a tree of paid sessions. */
import type { Db } from '../../store/database.ts';
import type { Session } from '../../store/sessions.ts';
import { countSpawnsFor, spawnRefusals, spawnsInFlightOf } from '../../store/spawns.ts';
import { Failure } from '../platform/failure.ts';
import { readSetting } from '../supervisor/settings.ts';
import { countOf } from '../text/phrases.ts';

export const MOST_IN_FLIGHT = 5;

export type SpawnWish = {
  isFromPerson: boolean;
  /** null is no limit. */
  runs: number | null;
};

/** `reason` fits the spawn queue; `message` also says what to do instead. */
type Objection = { reason: string; message: string };

function objectionTo(db: Db, parent: Session, { isFromPerson, runs }: SpawnWish): Objection | undefined {
  const instead = (forAgent: string, forPerson: string): string => (isFromPerson ? forPerson : forAgent);
  if (parent.isHelper)
    return {
      reason: 'a helper cannot spawn',
      message: `A helper cannot spawn helpers. ${instead(
        'Do the work yourself, or say in your closing reply what is left for your parent to hand out.',
        `Choose ${parent.parentId ? `its parent, with --parent ${parent.parentId}` : 'another session, with --parent'}.`,
      )}`,
    };
  // The person may give a stopped session a helper, but an agent's command must not outlive the stop.
  if (parent.state === 'archived' || (parent.held && !isFromPerson))
    return {
      reason: 'the session is stopped',
      message: `Session ${parent.id} was stopped, and gets no helpers. The person brings it back with \`orx session ${parent.state === 'archived' ? 'unarchive' : 'resume'} ${parent.id}\`.`,
    };
  const budget = Number(readSetting(db, 'helpers.per-message'));
  if (countSpawnsFor(db, parent.id, parent.personMessages) >= budget)
    return {
      reason: `${countOf(budget, 'helper')} per message`,
      message: `A session may spawn ${countOf(budget, 'helper')} for each message from the person, and this one has none left. ${instead(
        'Do the rest yourself, or report what you have and ask whether to go on.',
        'Send it a message, or raise the limit with `orx config set helpers.per-message N`.',
      )}`,
    };
  const inFlight = spawnsInFlightOf(db, parent.id);
  if (inFlight.length >= MOST_IN_FLIGHT)
    return {
      reason: `${MOST_IN_FLIGHT} already in flight`,
      message: `A session has at most ${MOST_IN_FLIGHT} helpers in flight, and this one has ${inFlight.map(({ id }) => id).join(', ')}. ${
        !isFromPerson && inFlight.some(({ wake }) => wake)
          ? 'End your turn and spawn again when a report wakes you'
          : 'Wait until `orx agent list` shows one as done'
      }, or free a slot with \`orx agent cancel ID\`.`,
    };
  if (parent.allowance !== null && (runs === null || runs > parent.allowance))
    return {
      reason: `only ${countOf(parent.allowance, 'run')} to give`,
      message: `--allow-runs ${runs ?? 'all'} comes out of the parent's allowance, which is ${countOf(parent.allowance, 'run')}. ${instead(
        "Hand over no more than that, or have the helper commit its node and launch the run yourself, which asks for the person's approval.",
        `Add to it with \`orx session allow ${parent.id} N\`.`,
      )}`,
    };
  return undefined;
}

/** Call it outside a transaction, which would roll the record of the refusal back. */
export function refuseIfOverLimits(db: Db, parent: Session, wish: SpawnWish): void {
  const objection = objectionTo(db, parent, wish);
  if (!objection) return;
  spawnRefusals.put(db, { id: parent.projectId, sessionId: parent.id, reason: objection.reason, at: Date.now() });
  throw new Failure('refused', objection.message);
}
