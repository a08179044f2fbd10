/** `orx --print`: one session with no screen, followed to its end. */

import { type Session, sessions } from '../../../store/sessions.ts';
import { transcriptOf } from '../../../store/transcript.ts';
import type { Finding } from '../../evidence/finding.ts';
import { isFault } from '../../evidence/finding.ts';
import { findingsOf } from '../../evidence/session-findings.ts';
import { exitCodes, Failure } from '../../platform/failure.ts';
import { artifactsDirectory } from '../../projects/registry.ts';
import { describeRun, type RunSummary } from '../../runs/describe.ts';
import { RunEngine } from '../../runs/engine.ts';
import { Agents } from '../../sessions/agents.ts';
import { createSession } from '../../sessions/create.ts';
import { findSession } from '../../sessions/find.ts';
import { awaitVerdict, type HeadlessOutcome, putAway, runsOfFamily } from '../../sessions/headless.ts';
import { post } from '../../sessions/inbox.ts';
import { Environments } from '../../supervisor/environments.ts';
import { printable } from '../../text/printable.ts';
import { type Arguments, type Call, defineCommand } from '../command.ts';
import { toJson } from '../present.ts';
import { textOrStdin } from '../text-input.ts';
import { refuseIfArchived } from './directing.ts';
import { optionsFrom, sessionFlags } from './options.ts';

export type PrintResult = {
  sessionId: string;
  outcome: HeadlessOutcome;
  reply: string | null;
  problem: string | null;
  runs: RunSummary[];
  findings: Finding[];
  artifactsDir: string;
};
export type PrintEvent = { type: string; sessionId: string; [field: string]: unknown };
type Follower = Pick<Call, 'workspace' | 'catchInterrupts' | 'note'>;

const printFlags = {
  ...sessionFlags,
  session: { value: 'ID', completes: 'session', help: 'Continue this session' },
  timeout: { value: 'SECONDS', as: 'seconds', help: 'Stop the session after this long, and exit 124' },
  'output-format': {
    value: 'FORMAT',
    choices: ['text', 'json', 'stream-json'],
    help: 'What goes to stdout (default text)',
  },
  json: { help: 'The same as --output-format json' },
  'cancel-runs': { help: 'When it is cut short, cancel its runs too' },
} as const;

const EXIT_CODES: Record<HeadlessOutcome, number> = {
  finished: 0,
  failed: 1,
  silent: 1,
  interrupted: 1,
  'needs-you': exitCodes.needsPerson,
  timeout: exitCodes.timedOut,
};

export const exitCodeFor = (result: PrintResult): number =>
  EXIT_CODES[result.outcome] || (result.findings.some(isFault) ? 1 : 0);

/** Reports the session's messages, states and runs as they change. Returns the function that stops. */
function reportChanges(
  { workspace, note }: Follower,
  { id: sessionId, turn }: Session,
  emit: (event: PrintEvent) => void,
): () => void {
  const { db } = workspace;
  const told = new Map<string, string>();
  const isNews = (key: string, value: string): boolean => told.get(key) !== value && Boolean(told.set(key, value));
  for (const run of runsOfFamily(workspace, sessionId)) isNews(run.id, `${run.status} ${run.reason}`);
  isNews('state', 'sleeping null');
  let entries = 0;
  const report = (): void => {
    const { state, detail, retryingSince } = sessions.require(db, sessionId);
    if (isNews('state', `${state} ${detail}`)) {
      emit({ type: 'state', sessionId, state, detail });
      if (retryingSince && detail) note(detail);
    }
    const transcript = transcriptOf(db, sessionId, turn + 1);
    for (const { role, text } of transcript.slice(entries)) emit({ type: 'message', sessionId, role, text });
    entries = transcript.length;
    for (const run of runsOfFamily(workspace, sessionId)) {
      if (isNews(run.id, `${run.status} ${run.reason}`))
        emit({ type: 'run', sessionId, run: describeRun(workspace.paths, run) });
    }
  };
  report();
  return db.onChange(
    (changes) =>
      ['sessions', 'transcript', 'runs'].some((topic) => changes.has(topic)) && sessions.get(db, sessionId) && report(),
  );
}

export async function followToEnd(
  call: Follower,
  session: Session,
  options: { timeout?: number; cancelRuns?: boolean; emit(event: PrintEvent): void },
): Promise<PrintResult> {
  const { workspace, note } = call;
  const stopReporting = reportChanges(call, session, options.emit);
  const verdict = await awaitVerdict(workspace, session.id, call.catchInterrupts(), options.timeout).finally(
    stopReporting,
  );
  const { outcome, problem = null } = verdict;
  const ended = sessions.require(workspace.db, session.id);
  await putAway(workspace, session.id);

  const going = runsOfFamily(workspace, session.id).filter(({ endedAt }) => endedAt === null);
  const cancels = options.cancelRuns && outcome !== 'finished';
  if (cancels) await Promise.all(going.map(({ id }) => workspace.use(RunEngine).cancel(id, 'person')));
  const result: PrintResult = {
    sessionId: session.id,
    outcome,
    reply: ended.turn > session.turn ? ended.reply : null,
    problem,
    runs: runsOfFamily(workspace, session.id).map((run) => describeRun(workspace.paths, run)),
    findings: findingsOf(workspace.db, session.id),
    artifactsDir: artifactsDirectory(workspace.paths, session.projectId),
  };
  if (problem)
    note(
      `${problem}\nContinue it with \`orx up --session ${session.id}\`, or \`orx --print --session ${session.id} PROMPT\`.`,
    );
  if (going.length > 0)
    note(`${cancels ? 'Cancelled runs' : 'Runs still queued or going'}: ${going.map(({ id }) => id).join(', ')}.`);
  for (const { file, line, verdict, detail } of result.findings.filter(isFault))
    note(`${file}:${line}: ${verdict}: ${detail}`);
  return result;
}

async function continueSession(
  { workspace, flags, env }: Call<Arguments, typeof printFlags>,
  reference: string,
  prompt: string,
): Promise<Session> {
  const { db } = workspace;
  const session = refuseIfArchived(findSession(db, reference));
  const { harness = session.harness, allowance, ...changes } = optionsFrom(flags);
  if (harness !== session.harness)
    throw new Failure('usage', `Session ${session.id} runs ${session.harness}, and cannot change its harness.`);
  if (
    session.headless ||
    session.phase !== 'closed' ||
    workspace.use(Agents).processOf(session.id)?.agent?.holdsWork?.()
  ) {
    throw new Failure(
      'refused',
      `Session ${session.id} is busy. Queue the message with \`orx session send\`, or stop the session first.`,
    );
  }
  await workspace.use(Agents).sleep(session.id);
  db.transaction(() => {
    const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
    const total = allowance === null || session.allowance === null ? null : session.allowance + (allowance ?? 0);
    sessions.update(db, session.id, { ...given, headless: true, allowance: total, outcome: null });
    workspace.use(Environments).remember(session.id, env);
    post(workspace, session.id, { kind: 'person', text: prompt });
  });
  return session;
}

export const print = defineCommand({
  name: 'print',
  summary: 'Run a session with no screen, and print its closing reply',
  details:
    'It stays until the session, its helpers and its wake-ups are all finished. `-p` is short for `--print`. With no PROMPT, it reads standard input.',
  args: { prompt: { value: 'PROMPT', optional: true } },
  flags: printFlags,
  async run(call) {
    const { workspace, args, flags, cwd, env, note } = call;
    if (args.prompt === undefined && call.stdinIsTerminal)
      throw new Failure('usage', 'Give a prompt: orx --print "What to do", or pipe it in.');
    const prompt = await textOrStdin(call, args.prompt, args.prompt === undefined, 'prompt');
    const session = flags.session
      ? await continueSession(call as unknown as Call<Arguments, typeof printFlags>, flags.session, prompt)
      : await createSession(workspace, {
          ...optionsFrom(flags),
          project: call.project(),
          headless: true,
          prompt,
          cwd,
          env,
          note,
        });
    const format = flags['output-format'] ?? (flags.json ? 'json' : 'text');
    const emit = (event: PrintEvent): void =>
      void (format === 'stream-json' && call.write(`${toJson(event)}\n`).catch(() => {}));
    const result = await followToEnd(call, session, { timeout: flags.timeout, cancelRuns: flags['cancel-runs'], emit });
    emit({ type: 'result', ...result });
    if (format === 'json') await call.write(`${toJson(result, 2)}\n`);
    if (format === 'text' && result.reply) await call.write(`${printable(result.reply)}\n`);
    return result;
  },
  exitCode: exitCodeFor,
});
