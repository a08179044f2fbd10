/** Chooses what the bottom line says. */
import type { KeyScope } from '../hooks/use-keys.ts';
import { needsPerson } from '../sessions/session-look.ts';
import type { FooterProps, Hint } from './Footer.tsx';
import { keyNameOf, menuKeys } from './menu.ts';
import { topViewOf } from './panes.ts';
import type { Workbench } from './workbench.ts';

const hintsOf = (bindings: { keys: string[]; shownAs?: string; label?: string }[]): Hint[] =>
  bindings.flatMap((binding): Hint[] => (binding.label ? [[keyNameOf(binding), binding.label]] : []));

/** A view's own keys matter more than how to move, which is the same everywhere. */
const viewHints = (scope: KeyScope): Hint[] =>
  hintsOf(scope.bindings).toSorted(([a], [b]) => Number(a === 'j/k') - Number(b === 'j/k'));

function statusOf({ message, jobs, sessions, layout, leaderName }: Workbench): Pick<FooterProps, 'status' | 'isError'> {
  if (message) return { status: message.text, isError: message.isError };
  const job = jobs.at(-1);
  if (job)
    return {
      status: `⋯ ${job.label}${jobs.length > 1 ? ` (+${jobs.length - 1})` : ''} · ${leaderName} c cancels${job.progress && ` · ${job.progress}`}`,
    };
  const session = topViewOf(layout.focused) ? undefined : sessions.find(({ id }) => id === layout.focused.sessionId);
  return { status: session?.detail ?? undefined, isError: session?.state === 'failed' };
}

export function bottomLineOf(workbench: Workbench): Omit<FooterProps, 'width'> {
  const { mode, layout, leaderName: leader, sessions } = workbench;
  if (mode.name === 'menu') return { hints: hintsOf(menuKeys), lastHints: [['?', 'all keys']] };
  const status = statusOf(workbench);
  const scope = mode.name === 'queue' ? workbench.sidebarScope : topViewOf(layout.focused)?.scope;
  if (scope?.typist) return { hints: viewHints(scope), lastHints: [] };
  const inView = scope ? undefined : sessions.find(({ id }) => id === layout.focused.sessionId);
  const calls: Hint[] = [];
  if (sessions.some((session) => (session === inView ? session.approvals.length > 0 : needsPerson(session))))
    calls.push([`${leader} a`, 'needs you']);
  // An agent's dialog may not fit a small pane.
  else if (inView?.state === 'needs-you' && !layout.isZoomed) calls.push([`${leader} z`, 'zoom']);
  if (inView?.marks.length) calls.push([`${leader} v`, 'see faults']);
  const menu: Hint = [leader, 'menu'];
  if (!scope) {
    const then: Hint[] = [
      ['n', 'new'],
      [':', 'command'],
      ['?', 'help'],
      ['q', 'detach'],
    ];
    return status.status
      ? { ...status, hints: [], lastHints: [...calls, menu] }
      : { hints: [...calls, [leader, 'menu, then'], ...then], lastHints: [] };
  }
  const canGoBack = mode.name === 'queue' || layout.focused.views.length > 0;
  return {
    ...status,
    hints: [...viewHints(scope), [':', 'command'], ['?', 'help'], [`${leader} q`, 'detach']],
    lastHints: [...calls, ...(canGoBack ? [['Esc', 'back'] as Hint] : []), menu],
  };
}
