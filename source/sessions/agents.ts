/** Keeps each session's process in step with the store: starts it for mail, restarts it after a crash, and stops it. */

import { hasUndelivered, messagesIn } from '../../store/messages.ts';
import { type Session, sessions, unarchivedSessions } from '../../store/sessions.ts';
import { dropWakesOf } from '../../store/wakes.ts';
import { harnessNamed } from '../harnesses/registry.ts';
import { explain, Failure } from '../platform/failure.ts';
import { endProcessesOwnedBy } from '../platform/processes.ts';
import { inTurn, isTaken } from '../platform/queues.ts';
import { describeLacking, Environments } from '../supervisor/environments.ts';
import { type Feature, logError, type Workspace } from '../supervisor/workspace.ts';
import { writeOrxShim } from './agent-environment.ts';
import { AgentProcess, type Ending } from './agent-process.ts';
import { nextBatch } from './inbox.ts';
import { endTurn, resumeCutOffTurn, reviewTurn } from './turns.ts';
import { settleUnconfirmed } from './unconfirmed.ts';

const RESPAWN_PAUSES_MS = [200, 1000, 4000];
/** After this long without a crash, earlier crashes no longer count. */
const STABLE_MS = 5 * 60_000;
const ECHO_PATIENCE_MS = 15_000;
const LOST_DELIVERIES_LIMIT = 3;

export class Agents implements Feature {
  private readonly live = new Map<string, AgentProcess>();

  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly crashes = new Map<string, { count: number; at: number }>();
  private readonly lostDeliveries = new Map<string, number>();
  private readonly lackingKeys = new Set<string>();
  private isStopping = false;

  constructor(private readonly workspace: Workspace) {}

  async start(): Promise<void> {
    const { db, paths } = this.workspace;
    writeOrxShim(paths);
    await Promise.all(unarchivedSessions(db).map((session) => this.recover(session)));
    db.onChange((changes) => {
      for (const id of new Set([...(changes.get('inbox') ?? []), ...(changes.get('sessions') ?? [])])) this.advance(id);
      for (const id of changes.get('sent') ?? []) this.expectEcho(id);
      if (changes.has('keys')) for (const id of [...this.lackingKeys]) this.wakeQuietly(id);
    });
    // Once every feature has started.
    setImmediate(() => {
      for (const session of unarchivedSessions(db)) {
        if (session.phase === 'review') void reviewTurn(this.workspace, session.id);
        this.advance(session.id);
      }
    });
  }

  isBusy(): boolean {
    const { db } = this.workspace;
    return this.live.size > 0 || unarchivedSessions(db).some(({ id, held }) => !held && hasUndelivered(db, id));
  }

  /** Open turns stay open, and the next supervisor resumes them. */
  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.all([...this.live.keys()].map((id) => this.endProcess(id, () => this.markAsleep(id))));
  }

  keepsWaiting(session: Session): boolean {
    return this.live.get(session.id)?.agent?.worksInBackground?.() ?? false;
  }

  processOf(sessionId: string): AgentProcess | undefined {
    return this.live.get(sessionId);
  }

  get running(): [sessionId: string, process: AgentProcess][] {
    return [...this.live];
  }

  /** Starts the session's process unless it runs. When that fails, the session is `failed` and the reason is thrown. */
  wake(sessionId: string): Promise<void> {
    return this.inOrder(sessionId, async () => {
      const { db } = this.workspace;
      const session = sessions.get(db, sessionId);
      if (!session || session.state === 'archived' || this.live.has(sessionId) || this.isStopping) return;
      const { env, lacking } = this.workspace.use(Environments).recall(sessionId);
      if (lacking.length > 0) {
        this.lackingKeys.add(sessionId);
        return sessions.update(db, sessionId, {
          state: 'needs-you',
          detail: `${describeLacking(lacking)} \`orx session resume ${sessionId}\` goes on without.`,
        });
      }
      this.lackingKeys.delete(sessionId);
      try {
        sessions.update(db, sessionId, { state: 'starting', detail: null, held: false });
        const process: AgentProcess = new AgentProcess(
          this.workspace,
          sessionId,
          harnessNamed(db, session.harness),
          env,
          (ending) => this.ended(sessionId, process, ending),
        );
        this.live.set(sessionId, process);
        await process.started;
      } catch (error) {
        // A start that failed because the process was stopped or died is dealt with there.
        if (this.live.get(sessionId)?.isOver) return;
        if (!(error instanceof Failure)) logError('starting a session', error);
        await this.release(sessionId);
        this.fail(sessionId, explain(error));
        throw error;
      }
    });
  }

  /** Ends the process. An open turn ends as interrupted, and waiting mail does not restart it: only a new message or the person does. */
  sleep(sessionId: string, state: 'sleeping' | 'archived' = 'sleeping'): Promise<void> {
    const { db } = this.workspace;
    this.lackingKeys.delete(sessionId);
    sessions.update(db, sessionId, { held: true });
    return this.endProcess(sessionId, () => {
      endTurn(this.workspace, sessionId, { outcome: 'interrupted' });
      sessions.update(db, sessionId, { state, detail: null, pid: null });
    });
  }

  /** Frees an idle agent's memory. Mail that arrives meanwhile resumes it. */
  reclaim(sessionId: string): Promise<void> {
    return this.endProcess(sessionId, () => this.markAsleep(sessionId));
  }

  wakeQuietly(sessionId: string): void {
    // The session itself shows why a start failed.
    this.wake(sessionId).catch(() => {});
  }

  /** Starts and stops of one session take turns, so that no agent runs twice. */
  private inOrder(sessionId: string, work: () => Promise<void>): Promise<void> {
    return inTurn(sessionId, work).finally(() => setImmediate(() => this.advance(sessionId)));
  }

  private endProcess(sessionId: string, afterwards: () => void): Promise<void> {
    // Ending it at once also cuts short a start that hangs.
    const ending = this.live.get(sessionId)?.end();
    return this.inOrder(sessionId, async () => {
      await ending;
      await this.release(sessionId, ending !== undefined && this.live.get(sessionId)?.isOver);
      if (sessions.get(this.workspace.db, sessionId)) afterwards();
    });
  }

  private async release(sessionId: string, hasEnded = false): Promise<void> {
    if (!hasEnded) await this.live.get(sessionId)?.end();
    this.live.delete(sessionId);
    this.setTimer(sessionId);
    await settleUnconfirmed(this.workspace, sessionId);
  }

  private markAsleep(sessionId: string): void {
    const { state, retryingSince, phase } = sessions.require(this.workspace.db, sessionId);
    const keepsState = state === 'failed' || state === 'archived';
    sessions.update(this.workspace.db, sessionId, {
      pid: null,
      ...(!keepsState && { state: 'sleeping' }),
      ...(!keepsState && (!retryingSince || phase === 'open') && { detail: null }),
    });
  }

  private fail(sessionId: string, problem: string): void {
    sessions.update(this.workspace.db, sessionId, {
      state: 'failed',
      detail: problem,
      pid: null,
      held: true,
      phase: 'closed',
      outcome: 'failed',
      problem,
      reply: null,
    });
  }

  private async recover(session: Session): Promise<void> {
    const wasRunning = session.pid !== null || !['sleeping', 'failed'].includes(session.state);
    if (wasRunning) {
      await endProcessesOwnedBy(session.id, 500);
      this.markAsleep(session.id);
    }
    await settleUnconfirmed(this.workspace, session.id);
    // The `--print` that listened to a headless session went with the last supervisor.
    if (session.headless) {
      dropWakesOf(this.workspace.db, session.id);
      sessions.update(this.workspace.db, session.id, { headless: false, held: true });
    }
    if (!session.held && !session.headless) return resumeCutOffTurn(this.workspace, session.id, 'orx was restarted');
    endTurn(this.workspace, session.id, { outcome: 'interrupted' });
    this.markAsleep(session.id);
  }

  /** Does whatever the session's inbox calls for now. */
  private advance(sessionId: string): void {
    const { db } = this.workspace;
    const session = this.isStopping ? undefined : sessions.get(db, sessionId);
    if (!session || session.held || session.state === 'archived') return;
    const process = this.live.get(sessionId);
    if (nextBatch(db, sessionId).length === 0) this.awaitDelayedMail(sessionId);
    else if (process) void process.deliverNext();
    else if (!isTaken(sessionId) && !this.lackingKeys.has(sessionId) && session.state !== 'starting')
      this.wakeQuietly(sessionId);
  }

  private setTimer(key: string, delayMs?: number, action?: () => void): void {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    if (action) this.timers.set(key, setTimeout(action, delayMs));
  }

  private awaitDelayedMail(sessionId: string): void {
    const times = messagesIn(this.workspace.db, sessionId, 'queued').map(({ notBefore }) => notBefore ?? 0);
    // Looking again each minute keeps the time right across a suspend or a clock that jumps.
    if (times.length > 0)
      this.setTimer(`${sessionId} mail`, Math.min(Math.min(...times) - Date.now(), 60_000), () =>
        this.advance(sessionId),
      );
  }

  /** A message that an idle agent never echoes is sent again, a few times. */
  private expectEcho(sessionId: string): void {
    const { db } = this.workspace;
    this.setTimer(sessionId, ECHO_PATIENCE_MS, async () => {
      if (messagesIn(db, sessionId, 'sent').length === 0) return void this.lostDeliveries.delete(sessionId);
      if (sessions.get(db, sessionId)?.state !== 'idle' || this.live.get(sessionId)?.agent?.holdsWork?.())
        return this.expectEcho(sessionId);
      const lost = (this.lostDeliveries.get(sessionId) ?? 0) + 1;
      this.lostDeliveries.set(sessionId, lost % LOST_DELIVERIES_LIMIT);
      if (lost < LOST_DELIVERIES_LIMIT) return settleUnconfirmed(this.workspace, sessionId);
      await this.endProcess(sessionId, () =>
        this.fail(
          sessionId,
          'The agent does not take messages. They are kept. `orx doctor` compares its version with the tested one.',
        ),
      );
    });
  }

  private ended(sessionId: string, process: AgentProcess, ending: Ending): void {
    const { db } = this.workspace;
    void this.endProcess(sessionId, () => {
      if ('broken' in ending) return this.fail(sessionId, ending.broken);
      const { exit, lastWords } = ending;
      const session = sessions.require(db, sessionId);
      const how = `${process.harness.label} ${exit.signal ? `was killed by signal ${exit.signal}` : `exited with code ${exit.code}`}`;
      const evidence = lastWords ? ` Its last output:\n${lastWords}` : '';
      const isClean =
        (exit.code === 0 && !exit.signal) ||
        !process.harness.takesMessages ||
        (session.outcome === 'interrupted' && (exit.signal === 2 || exit.code === 130));
      if (session.held) return this.markAsleep(sessionId);
      if (isClean && (process.hasHadTurn || !hasUndelivered(db, sessionId))) {
        endTurn(this.workspace, sessionId, { outcome: process.harness.keepsConversation ? 'interrupted' : 'silent' });
        return this.markAsleep(sessionId);
      }
      if (isClean || (!process.isReady && !exit.signal))
        return this.fail(sessionId, `${how} before it took a message.${evidence}`);
      this.respawn(sessionId, how, evidence);
    });
  }

  private respawn(sessionId: string, how: string, evidence: string): void {
    const earlier = this.crashes.get(sessionId);
    const count = earlier && performance.now() - earlier.at < STABLE_MS ? earlier.count : 0;
    const pause = RESPAWN_PAUSES_MS[count];
    this.crashes.set(sessionId, { count: pause === undefined ? 0 : count + 1, at: performance.now() });
    if (pause === undefined) return this.fail(sessionId, `${how}, ${count + 1} times in a row.${evidence}`);
    this.workspace.db.transaction(() => {
      resumeCutOffTurn(this.workspace, sessionId, 'your process ended unexpectedly');
      sessions.update(this.workspace.db, sessionId, {
        state: 'starting',
        detail: `${how}; starting it again.`,
        pid: null,
      });
    });
    this.setTimer(sessionId, pause, () => this.wakeQuietly(sessionId));
  }
}
