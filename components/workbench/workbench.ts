/** The TUI's state, and the host that its views talk to. `screen.tsx` draws it. */

import { setTimeout as delay } from 'node:timers/promises';
import type { SessionSummary } from '../../source/sessions/describe.ts';
import type { TuiTarget, ViewTarget } from '../../source/supervisor/protocol.ts';
import type { Host, QueryOptions } from '../hooks/host.ts';
import { paced } from '../hooks/paced.ts';
import { KeyScope } from '../hooks/use-keys.ts';
import { type Job, runJob } from './jobs.ts';
import { Layout, type SavedLayout, type Size } from './layout.ts';
import { viewNamed } from './panes.ts';
import { sendRequest } from './requests.ts';

export type Mode =
  { name: 'pane' } | { name: 'menu'; selectedId?: string } | { name: 'queue' } | { name: 'bar'; text: string };

/** What the workbench needs from the terminal around it. */
export type Surroundings = {
  size(): Size;
  changed(): void;
  copy(text: string): void;
  ring(text: string): void;
  lendTerminal(argv: string[]): number;
  quit(message?: string): void;
};

const TYPE_AHEAD_MS = 150;
const TOAST_MS = 6000;
const HISTORY_LENGTH = 200;

export class Workbench implements Host {
  target!: TuiTarget;
  layout!: Layout;
  mode: Mode = { name: 'pane' };
  /** Without the archived ones. */
  sessions: SessionSummary[] = [];
  history: string[] = [];
  jobs: Job[] = [];
  message?: { text: string; isError: boolean };
  lastOutput?: { title: string; text: string };
  /** Keys typed right after a command wait for this, since they may be meant for its view. */
  settling?: Promise<void>;
  readonly barScope = new KeyScope();
  readonly sidebarScope = new KeyScope();
  private readonly listeners = new Set<(topics: string[]) => void>();
  private readonly focusOrder: string[] = [];
  private messageTimer?: NodeJS.Timeout;
  /** Counts the changes after which a list that is on its way would lack a session in view. */
  private outdatedLists = 0;

  constructor(private readonly surroundings: Surroundings) {}

  readonly size = (): Size => this.surroundings.size();
  readonly changed = (): void => this.surroundings.changed();
  readonly copy = (text: string): void => this.surroundings.copy(text);
  readonly lendTerminal = (argv: string[]): number => this.surroundings.lendTerminal(argv);
  readonly quit = (message?: string): void => this.surroundings.quit(message);
  readonly prompt = (text: string): void => this.setMode({ name: 'bar', text });
  readonly open = (name: string, args?: Record<string, unknown>): void => this.showView(viewNamed(name, args));

  readonly run = (argv: string[], stdin?: string): void => {
    this.settling = Promise.race([runJob(this, argv, stdin), delay(TYPE_AHEAD_MS)]);
  };

  readonly back = (): void => {
    this.layout.back();
    this.changed();
  };

  readonly showSession = (sessionId: string): void => {
    this.layout.showSession(sessionId);
    this.setMode({ name: 'pane' });
    if (this.sessions.some(({ id }) => id === sessionId)) return;
    this.outdatedLists++;
    this.loadSessions();
  };

  readonly toast = (text: string, isError = false): void => {
    clearTimeout(this.messageTimer);
    this.message = text ? { text, isError } : undefined;
    if (text) this.messageTimer = setTimeout(() => this.toast(''), TOAST_MS);
    this.changed();
  };

  readonly recentSessions = (): SessionSummary[] =>
    this.sessions.toSorted((a, b) => this.focusOrder.indexOf(b.id) - this.focusOrder.indexOf(a.id));

  readonly onChanged = (listener: (topics: string[]) => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  readonly query = async <Data>(
    argv: string[],
    { signal, stdin, onNote, onPartial }: QueryOptions = {},
  ): Promise<Data> => {
    let data: unknown;
    const { error } = await sendRequest({
      argv,
      stdin,
      signal,
      cwd: this.target.path,
      from: 'data',
      focusedSession: this.recentSessions()[0]?.id,
      onMessage: (message) => {
        if (message.type === 'err') onNote?.(message.text.trimEnd());
        if (message.type === 'partial') onPartial?.(message.data);
        if (message.type === 'data') ({ data } = message);
      },
    });
    if (error !== undefined) throw new Error(error);
    return data as Data;
  };

  /** As the bottom line writes it: `^]`. */
  get leaderName(): string {
    return this.target.leader.replace('ctrl+', '^').toUpperCase().replace('SPACE', 'Space');
  }

  /** The session that the menu's keys act on. */
  get selected(): SessionSummary | undefined {
    const id = (this.mode.name === 'menu' && this.mode.selectedId) || this.layout.focused.sessionId;
    return this.sessions.find((session) => session.id === id) ?? this.recentSessions()[0];
  }

  get savedState(): string {
    return JSON.stringify({ layout: this.layout.saved, history: this.history.slice(-HISTORY_LENGTH) });
  }

  switchTo(target: TuiTarget): void {
    const saved: { layout?: SavedLayout; history?: string[] } = JSON.parse(target.saved ?? '{}');
    this.target = target;
    this.outdatedLists++;
    this.history = saved.history ?? [];
    this.layout = new Layout(this.size, () => this.sessions.length > 0, saved.layout);
    this.setSessions(target.sessions);
    const isBlank = this.layout.panes.every(({ sessionId, views }) => !sessionId && views.length === 0);
    const first = target.sessionId ?? (isBlank ? this.sessions.findLast(({ parentId }) => !parentId)?.id : undefined);
    if (first) this.layout.showSession(first);
    if (target.beside && this.layout.panes.length === 1) this.layout.showBeside(target.beside);
    this.announce(['*']);
  }

  showView(view: ViewTarget): void {
    this.layout.showView(view);
    this.setMode(this.mode.name === 'bar' ? this.mode : { name: 'pane' });
  }

  setMode(mode: Mode): void {
    this.mode = mode;
    this.changed();
  }

  setJobs(jobs: Job[]): void {
    this.jobs = jobs;
    this.changed();
  }

  notify(text: string): void {
    this.toast(text);
    this.surroundings.ring(text);
  }

  noteFocus(): void {
    const { sessionId } = this.layout.focused;
    if (!sessionId || this.focusOrder.at(-1) === sessionId) return;
    if (this.focusOrder.includes(sessionId)) this.focusOrder.splice(this.focusOrder.indexOf(sessionId), 1);
    this.focusOrder.push(sessionId);
  }

  announce(topics: string[]): void {
    const has = (...names: string[]): boolean => ['*', ...names].some((name) => topics.includes(name));
    if (has('sessions', 'messages', 'runs', 'wakes', 'spawns')) this.loadSessions();
    if (has('settings')) void this.loadLeader();
    for (const listener of [...this.listeners]) listener(topics);
  }

  private async loadLeader(): Promise<void> {
    this.target.leader = await this.query<string>(['config', 'get', 'leader']).catch(() => this.target.leader);
    this.changed();
  }

  private readonly loadSessions = paced(async () => {
    const { outdatedLists } = this;
    const all = await this.query<SessionSummary[]>(['session', 'list']).catch(() => undefined);
    if (all && outdatedLists === this.outdatedLists) this.setSessions(all);
  });

  private setSessions(all: SessionSummary[]): void {
    const sessions = all.filter(({ state }) => state !== 'archived');
    if (JSON.stringify(sessions) !== JSON.stringify(this.sessions)) this.sessions = sessions;
    for (const pane of this.layout.panes)
      if (!sessions.some(({ id }) => id === pane.sessionId)) pane.sessionId = undefined;
    this.changed();
  }
}
