import truncate from 'cli-truncate';
import type { SessionSummary } from '../../source/sessions/describe.ts';
import { oneLine } from '../../source/text/printable.ts';

type Look = { glyph: string; color?: string; status: string };

const LOOKS: Record<SessionSummary['state'], Look> = {
  starting: { glyph: '◌', status: 'starting' },
  working: { glyph: '●', color: 'green', status: 'working' },
  idle: { glyph: '○', status: 'idle' },
  'needs-you': { glyph: '!', color: 'magenta', status: 'needs you' },
  sleeping: { glyph: 'z', status: 'sleeping: any key resumes' },
  failed: { glyph: '✗', color: 'red', status: 'failed' },
  archived: { glyph: '-', status: 'archived' },
};

export const needsPerson = (session: SessionSummary): boolean =>
  session.state === 'needs-you' || session.approvals.length > 0;

/** Each state has its own glyph, so that none is shown by colour alone. */
export function lookOf(session: SessionSummary): Look {
  if (session.approvals.length > 0) return { ...LOOKS['needs-you'], status: 'a run needs approval' };
  if (session.state === 'idle' && session.awaits)
    return { glyph: '◔', color: 'cyan', status: `waits for ${session.awaits}` };
  return LOOKS[session.state];
}

const LEAST_TITLE = 10;

/** The title and the harness give way, so that the state is always in sight. */
export function paneTitleOf(session: SessionSummary, number: number, width: number): string {
  const queued = session.queued > 0 && session.state !== 'starting' && `${session.queued} queued`;
  const harness = session.harness === 'demo' ? 'scripted' : session.harness;
  const standing = [lookOf(session).status, queued, ...session.marks].filter(Boolean).join(' · ');
  const hasRoom = width - 7 - LEAST_TITLE >= `${harness} · ${standing}`.length;
  const rest = session.title !== harness && hasRoom ? `${harness} · ${standing}` : standing;
  return `${truncate(`${number} ${oneLine(session.title)}`, Math.max(LEAST_TITLE, width - rest.length - 7))} · ${rest}`;
}
