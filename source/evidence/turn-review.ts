/** Checks each turn's reply and reports before the reply is released, and sends faults back to the agent. */
import { faultCountOf, noteOpenTurn, reports, reviews, vouchFor } from '../../store/reviews.ts';
import { type Session, sessions, unarchivedSessions } from '../../store/sessions.ts';
import { messageOf } from '../platform/failure.ts';
import { artifactsDirectory } from '../projects/registry.ts';
import { post } from '../sessions/inbox.ts';
import { Environments } from '../supervisor/environments.ts';
import type { Feature, Workspace } from '../supervisor/workspace.ts';
import { countOf } from '../text/phrases.ts';
import { authorshipOf, type ReportFile } from './authorship.ts';
import type { CheckContext } from './context.ts';
import { type Finding, formatFinding, isFault } from './finding.ts';
import { findingsOf } from './session-findings.ts';

const MOST_CORRECTIONS = 2;
const MOST_LISTED = 20;
/** How long a reply may be held for slow services. */
const PATIENCE_MS = 120_000;
const REPLY = 'reply';

/** True of every text that holds a citation, and of few others. */
const MAY_CITE =
  /https?:|orx:|local:|arxiv|doi|pmid|pmc\d|openalex:|10\.\d{4}|\d{4}\.\d{4}|\/\d{7}|cite|\[\^?\d|\[[^\]]*@|#page=|\b(19|20)\d\d(?!\d)/i;

function correctionNotice(faults: Finding[], round: number): string {
  const more =
    faults.length > MOST_LISTED ? [`…and ${faults.length - MOST_LISTED} more, which \`orx check\` lists.`] : [];
  return [
    `The evidence check found ${countOf(faults.length, 'fault')}, so your reply is not released yet (request ${round} of ${MOST_CORRECTIONS}).`,
    [...faults.slice(0, MOST_LISTED).map(formatFinding), ...more].join('\n'),
    'Correct each from its source, or withdraw the claim and say so. Then give your whole reply again: only your next reply is passed on.',
  ].join('\n\n');
}

/** A check that could not be made must not look like one that passed. */
const unchecked = (file: string, detail: string): Finding => ({
  file,
  line: 1,
  target: file,
  verdict: 'unverifiable',
  detail,
});

export class TurnReview implements Feature {
  constructor(private readonly workspace: Workspace) {}

  start(): void {
    const { db } = this.workspace;
    const noteTurn = (session?: Session): void =>
      session && noteOpenTurn(db, session.id, session.phase === 'open' ? session.turn : null);
    db.transaction(() => unarchivedSessions(db).forEach(noteTurn));
    db.onChange((changes) => {
      for (const id of changes.get('sessions') ?? []) noteTurn(sessions.get(db, id));
    });
  }

  async reviewTurn(session: Session): Promise<void> {
    const { db } = this.workspace;
    const last = reviews.get(db, session.id);
    if (last?.turn === session.turn) return;
    const { written, kept, disputed } = await authorshipOf(this.workspace, session, last?.turn ?? 0);
    const earlier = findingsOf(db, session.id);
    const earlierIn = ({ path }: ReportFile): Finding[] => earlier.filter(({ file }) => file === path);
    // A fault can be mended without touching the file, as by reading the cited page.
    const faulty = kept.filter((file) => earlierIn(file).some(isFault));
    const [ofReply, ofWritten, ofFaulty, ofDisputed] = await Promise.all([
      this.checkReply(session),
      this.checkReports(session, written),
      this.checkReports(session, faulty),
      this.checkDisputed(session, disputed),
    ]);
    const ofKept = kept.filter((file) => !faulty.includes(file)).flatMap(earlierIn);
    const findings = [...ofReply, ...ofWritten, ...ofFaulty, ...ofKept, ...ofDisputed];
    const asked = last?.corrections ?? 0;
    const toCorrect = [...ofReply, ...ofWritten, ...(asked > 0 ? ofFaulty : [])].filter(isFault);

    db.transaction(() => {
      const now = sessions.get(db, session.id);
      if (!now || (reviews.get(db, session.id)?.turn ?? 0) >= session.turn) return;
      // A notice would resume a session that the person has stopped in the meantime.
      const asksAgain = toCorrect.length > 0 && asked < MOST_CORRECTIONS && !now.held && now.state !== 'archived';
      const corrections = asksAgain ? asked + 1 : 0;
      for (const { path, changedAt } of written) reports.put(db, { id: path, sessionId: session.id, changedAt });
      reviews.put(db, {
        id: session.id,
        turn: session.turn,
        corrections,
        faults: findings.filter(isFault).length,
        findings,
      });
      db.announce('sessions', session.id);
      if (asksAgain)
        post(this.workspace, session.id, {
          kind: 'notice',
          subject: 'evidence',
          text: correctionNotice(toCorrect, corrections),
        });
      else if (now.parentId)
        for (const { verdict, source } of findings)
          if (verdict === 'ok' && source?.kind === 'paper') vouchFor(db, now.parentId, source.id, source.pages);
    });
  }

  sessionMark({ id }: Session): string | undefined {
    const faults = faultCountOf(this.workspace.db, id);
    return faults > 0 ? countOf(faults, 'fault') : undefined;
  }

  private contextOf(session: Session): CheckContext {
    const { workspace } = this;
    const { env } = workspace.use(Environments).recall(session.id);
    return {
      workspace,
      env,
      projectId: () => session.projectId,
      sessionId: session.id,
      deadline: Date.now() + PATIENCE_MS,
    };
  }

  private async checkReply(session: Session): Promise<Finding[]> {
    const text = session.reply ?? '';
    if (!MAY_CITE.test(text)) return [];
    const folders = [artifactsDirectory(this.workspace.paths, session.projectId), session.worktree];
    const { checkText } = await import('./check.ts');
    return checkText(this.contextOf(session), REPLY, text, folders).catch((error: unknown) => [
      unchecked(REPLY, messageOf(error)),
    ]);
  }

  private async checkReports(
    session: Session,
    files: ReportFile[],
    context = this.contextOf(session),
  ): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const { path } of files) {
      const { checkFiles } = await import('./check.ts');
      const found = checkFiles(context, [{ name: path, path }], { followsInputs: false });
      findings.push(...(await found.catch((error: unknown) => [unchecked(path, messageOf(error))])));
    }
    return findings;
  }

  /** Nobody is blamed for these, but their faults do not pass in silence. */
  private async checkDisputed(session: Session, files: ReportFile[]): Promise<Finding[]> {
    const findings = await this.checkReports(session, files, { ...this.contextOf(session), sessionId: undefined });
    return files.flatMap(({ path }) => {
      const faults = findings.filter((finding) => finding.file === path && isFault(finding)).length;
      const detail = `This file has ${countOf(faults, 'fault')}, but several sessions were working when it was written and none named it. Run \`orx check\` on it.`;
      return faults > 0 ? [unchecked(path, detail)] : [];
    });
  }
}
