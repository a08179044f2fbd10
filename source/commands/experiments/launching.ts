import { NEEDS_APPROVAL, type Run, runs } from '../../../store/runs.ts';
import { sessions } from '../../../store/sessions.ts';
import { launchRun } from '../../experiments/launch.ts';
import { adviceOn } from '../../experiments/wording.ts';
import { Failure } from '../../platform/failure.ts';
import { backends } from '../../runs/backends/registry.ts';
import { describeRun, type RunSummary } from '../../runs/describe.ts';
import { RunEngine } from '../../runs/engine.ts';
import { placeRun } from '../../runs/targets.ts';
import { callerKey } from '../../supervisor/caller.ts';
import { short } from '../../text/phrases.ts';
import { ANY_AGENT, defineCommand } from '../command.ts';
import { checkoutOf, experimentArgument, experimentOf, ownProject, runFlag, runsOf } from './subject.ts';

const statusLines = (all: RunSummary[]): string =>
  all.map(({ id, status, reason }) => `${id} ${status}${reason ? ` (${reason})` : ''}`).join('\n');

const describeRequest = ({ id, commit, backend, target, command }: Omit<Run, 'job'>): string =>
  `${id}: commit ${short(commit)} on ${[backend, ...Object.values(target)].filter(Boolean).join(' ')}: ${command}`;

const onlyRunFlag = runFlag('Only this run, where it has several');

export const experimentRun = defineCommand({
  name: 'exp run',
  summary: "Run the project's command on the experiment's commit",
  details:
    "It pins the branch's tip, or the frozen commit, and returns at once. An agent's run beyond its allowance waits for `orx exp approve`.",
  args: experimentArgument,
  flags: {
    backend: { value: 'NAME', choices: Object.keys(backends), help: 'Where to run' },
    host: { value: 'HOST', help: 'The ssh host, login node or cluster' },
    flavor: { value: 'SPEC', help: 'The resources, such as h100:2' },
    image: { value: 'IMAGE', help: 'The container image, on Kubernetes' },
    manifest: { value: 'PATH', help: 'A committed Job manifest, on Kubernetes' },
    timeout: { value: 'TIME', as: 'seconds', help: 'End the run after this long, such as 30m' },
    'no-wake': { help: 'Do not wake this session when the run ends' },
    force: { help: 'Run despite a run in flight, work that is left out, or no change from the parent' },
  },
  callers: ANY_AGENT,
  async run(call) {
    const { workspace, caller, env, note } = call;
    const { backend, host, flavor, image, manifest, timeout, force } = call.flags;
    const experiment = experimentOf(call, call.args.experiment);
    const checkout = checkoutOf(call, ownProject(call, experiment.projectId));
    if (timeout === 0) throw new Failure('usage', '--timeout must be more than 0. Leave it out for no limit.');
    const placement = placeRun(workspace.db, { backend, host, flavor, image, manifest });
    const run = await launchRun(workspace, experiment, {
      caller,
      checkout,
      env,
      note,
      placement,
      force,
      timeoutSeconds: timeout,
      wake: !call.flags['no-wake'],
    });
    const advice = adviceOn({ ...experiment, unanswered: experiment.tally.unanswered });
    if (advice && caller.session) note(advice);
    if (run.reason === NEEDS_APPROVAL) note('This run waits for the person to approve it. Do not launch it again.');
    if (caller.session && !call.flags['no-wake']) note('End your turn: you will be woken when the run ends.');
    return describeRun(workspace.paths, runs.require(workspace.db, run.id));
  },
  text: (run) => statusLines([run]),
});

export const experimentCancel = defineCommand({
  name: 'exp cancel',
  summary: "End an experiment's runs in flight",
  args: experimentArgument,
  flags: onlyRunFlag,
  callers: ANY_AGENT,
  async run(call) {
    const { workspace, caller } = call;
    const { db } = workspace;
    const experiment = experimentOf(call, call.args.experiment);
    const inFlight = runsOf(call, experiment, call.flags.run).filter(({ endedAt }) => endedAt === null);
    if (inFlight.length === 0) throw new Failure('failed', `${experiment.slug} has no run in flight.`);
    const own = inFlight.filter(
      ({ sessionId }) =>
        !caller.session ||
        (sessionId && [sessionId, sessions.get(db, sessionId)?.parentId].includes(caller.session.id)),
    );
    if (own.length === 0)
      throw new Failure('refused', 'You may cancel only runs that you or your helpers launched. Ask the person.');
    await Promise.all(own.map(({ id }) => workspace.use(RunEngine).cancel(id, callerKey(caller))));
    return own.map(({ id }) => describeRun(workspace.paths, runs.require(db, id)));
  },
  text: statusLines,
});

export const experimentApprove = defineCommand({
  name: 'exp approve',
  summary: 'Let a run that waits for approval start',
  args: experimentArgument,
  flags: onlyRunFlag,
  run(call) {
    const { db, paths } = call.workspace;
    const experiment = experimentOf(call, call.args.experiment);
    const [waiting, ...others] = runsOf(call, experiment, call.flags.run).filter(
      ({ reason, endedAt }) => reason === NEEDS_APPROVAL && endedAt === null,
    );
    if (!waiting) throw new Failure('failed', `No run of ${experiment.slug} waits for approval.`);
    if (others.length > 0)
      throw new Failure(
        'usage',
        `Several runs of ${experiment.slug} wait for approval. Name one with --run:\n${[waiting, ...others].map(describeRequest).join('\n')}`,
      );
    runs.update(db, waiting.id, { reason: null });
    return describeRun(paths, runs.require(db, waiting.id));
  },
  text: (run) => `Approved run ${describeRequest(run)}`,
});
