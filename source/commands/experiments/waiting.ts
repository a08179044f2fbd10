import { experiments } from '../../../store/experiments.ts';
import { results } from '../../../store/results.ts';
import { NEEDS_APPROVAL, type Run, runs, runsInFlight } from '../../../store/runs.ts';
import { addWake, untoldRunIds } from '../../../store/wakes.ts';
import { consequencesOf, lastLogLines, noteTold, postWakeUp } from '../../experiments/report.ts';
import { within } from '../../platform/deadline.ts';
import { Failure } from '../../platform/failure.ts';
import { mapSlices, slicesOf } from '../../platform/slices.ts';
import { describeRun } from '../../runs/describe.ts';
import { callerKey } from '../../supervisor/caller.ts';
import type { Workspace } from '../../supervisor/workspace.ts';
import { Attachments } from '../../terminal/attachments.ts';
import { someOf } from '../../text/phrases.ts';
import { ANY_AGENT, ANY_READER, type Call, defineCommand } from '../command.ts';
import { experimentArgument, latestRunOf } from './subject.ts';

/** `ended` gives ids, and is undefined for as long as the wait goes on. */
type Watch = { inFlight(): Run[]; ended(): string[] | undefined };

const DEFAULT_TIMEOUT = 1800;
const DEFAULT_INTERVAL = 30;
const MOST_EXPLAINED = 10;

function watchRun({ db }: Workspace, id: string): Watch {
  const now = (): Run => runs.require(db, id);
  return { inFlight: () => [now()], ended: () => (now().endedAt === null ? undefined : [id]) };
}

function watchProject({ workspace: { db }, caller }: Pick<Call, 'workspace' | 'caller'>, projectId: string): Watch {
  const inFlight = (): Run[] =>
    runsInFlight(db).filter((run) => run.projectId === projectId && run.id !== caller.run?.id);
  let lastSeen: string | undefined;
  return {
    inFlight,
    ended() {
      const ids = `${inFlight().map(({ id }) => id)}`;
      if (ids === lastSeen) return undefined;
      lastSeen = ids;
      const untold = untoldRunIds(db, projectId, callerKey(caller));
      return untold.length > 0 || ids === '' ? untold : undefined;
    },
  };
}

function checkSomeoneCanApprove(workspace: Workspace, inFlight: Run[]): void {
  const [first] = inFlight;
  if (
    !first ||
    workspace.use(Attachments).isAttachedTo(first.projectId) ||
    inFlight.some(({ reason }) => reason !== NEEDS_APPROVAL)
  )
    return;
  const { slug } = experiments.require(workspace.db, first.experimentId);
  throw new Failure(
    'needsPerson',
    `Run ${first.id} waits for approval. The person gives it with \`orx exp approve ${slug}\`.`,
  );
}

function progressOf({ db }: Workspace, inFlight: Run[]): string {
  const states = inFlight.map(({ id, status, reason }) => {
    const { metric, value = null } = results.get(db, id) ?? {};
    return `${id} is ${status}${reason ? ` (${reason})` : ''}${value === null ? '' : `, ${metric} ${value}`}`;
  });
  return someOf(states, 4);
}

export const experimentWait = defineCommand({
  name: 'exp wait',
  summary: "Block until an experiment's latest run has ended",
  details:
    'It prints RUN STATUS and exits 0 however the run ended. With --project it prints every ended run that you have not been told of, and waits if there is none.',
  args: { experiment: { ...experimentArgument.experiment, optional: true } },
  flags: {
    project: { help: "Wait for any of the project's runs; a project's id may take the place of EXP" },
    timeout: { value: 'SECONDS', as: 'seconds', help: `Give up after this long (default ${DEFAULT_TIMEOUT})` },
    interval: {
      value: 'SECONDS',
      as: 'seconds',
      help: `The time between progress notes (default ${DEFAULT_INTERVAL})`,
    },
  },
  callers: ANY_READER,
  async run(call) {
    const { workspace, flags } = call;
    const { experiment: reference } = call.args;
    if (!flags.project && reference === undefined)
      throw new Failure('usage', 'Name an experiment, or wait for any run with `orx exp wait --project`.');
    const watch = flags.project
      ? watchProject(call, call.project(reference).id)
      : watchRun(workspace, latestRunOf(call, reference ?? '').id);

    const { timeout = DEFAULT_TIMEOUT, interval = DEFAULT_INTERVAL } = flags;
    const late = (): never => {
      const progress = progressOf(workspace, watch.inFlight());
      throw new Failure(
        'timedOut',
        `Timed out while run ${progress}. It has not failed, and was not cancelled: wait again.`,
      );
    };
    const notes = setInterval(
      () => call.note(`Run ${progressOf(workspace, watch.inFlight())}.`),
      Math.max(interval, 0.1) * 1000,
    );
    const check = (): string[] | undefined => watch.ended() ?? void checkSomeoneCanApprove(workspace, watch.inFlight());
    const ended = await within({ ms: timeout * 1000, late, signal: call.signal }, (signal) =>
      workspace.until(check, signal),
    ).finally(() => clearInterval(notes));

    const { db, paths } = workspace;
    for (const run of runs.withIds(db, ended.slice(-MOST_EXPLAINED))) {
      const ending = `Run ${run.id} ${run.status}${run.reason ? `: ${run.reason}` : '.'}`;
      call.note([ending, ...consequencesOf(workspace, run)].join('\n'));
    }
    call.onceReceived(async () => {
      for await (const ids of slicesOf(ended)) noteTold(workspace, callerKey(call.caller), ids);
    });
    const summaries = await mapSlices(ended, (ids) => runs.withIds(db, ids).map((run) => describeRun(paths, run)));
    return flags.project ? summaries : (summaries[0] ?? []);
  },
  text: (ended) =>
    [ended]
      .flat()
      .map(({ id, status }) => `${id} ${status}`)
      .join('\n') || 'drained: no runs in flight',
});

export const experimentWake = defineCommand({
  name: 'exp wake',
  summary: "Resume the calling agent when an experiment's latest run ends",
  details: 'An agent is woken for its own runs without asking, unless it launched them with --no-wake.',
  args: experimentArgument,
  callers: ANY_AGENT,
  async run(call) {
    const { workspace } = call;
    const { session } = call.caller;
    if (!session) throw new Failure('usage', 'Only an agent in a session can be woken. Use `orx exp wait` instead.');
    const run = latestRunOf(call, call.args.experiment);
    if (run.endedAt === null) addWake(workspace.db, run.id, session.id);
    else postWakeUp(workspace, run, session.id, await lastLogLines(workspace, run.id));
    return describeRun(workspace.paths, run);
  },
  text: ({ id }) => `End your turn: you will be woken with the result of run ${id}.`,
});
