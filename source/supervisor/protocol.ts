/** What clients and the supervisor say to each other: one JSON object a line. A connection carries one command, or one TUI. */
import type { Duplex } from 'node:stream';
import type { Environment } from '../platform/paths.ts';
import type { SessionSummary } from '../sessions/describe.ts';

/** Raised when a message changes its meaning. The messages of `status` and `down` never do. */
export const PROTOCOL = 1;

/** Above the largest text that a command accepts, once it is escaped as JSON. */
const MESSAGE_LIMIT = 128 * 2 ** 20;
export const STDIN_LIMIT = 16 * 2 ** 20;

export type CommandRequest = {
  type: 'command';
  protocol: number;
  argv: string[];
  cwd: string;
  env: Environment;
  /** The width of stdout where it is a terminal. */
  columns?: number;
  stdinIsTerminal?: boolean;
  /** Set by the TUI. `data` asks for the handler's result; `bar` opens the command's view, if it has one. */
  from?: 'data' | 'bar';
  focusedSession?: string;
};

export type ViewTarget = {
  name: string;
  argv: string[];
  args: Record<string, unknown>;
  flags: Record<string, unknown>;
};

export type TuiTarget = {
  projectId: string;
  projectName: string;
  /** The folder that its commands run in. */
  path: string;
  sessionId?: string;
  /** A view to open beside that session. */
  beside?: ViewTarget;
  /** Sent along so that the first frame is whole. */
  sessions: SessionSummary[];
  leader: string;
  /** What the TUI last saved for this project, as JSON. */
  saved?: string;
};

export type CommandInput =
  { type: 'interrupt' } | { type: 'stdin'; text: string } | { type: 'ran'; code: number } | { type: 'received' };

export type CommandOutput =
  | { type: 'out'; text: string }
  | { type: 'bytes'; base64: string }
  | { type: 'err'; text: string }
  | { type: 'data' | 'partial'; data: unknown }
  | { type: 'read-stdin' }
  | { type: 'acknowledge' }
  /** From now on a signal to the client is sent as `interrupt`, and the command still answers. */
  | { type: 'catch-signals' }
  | { type: 'run'; argv: string[] }
  | { type: 'view'; view: ViewTarget }
  | { type: 'tui'; target: TuiTarget }
  | { type: 'exit'; code: number; error?: string };

export type AttachRequest = { type: 'attach'; protocol: number };

export type PanePlace = { sessionId: string; left: number; top: number; columns: number; rows: number };

export type TuiInput =
  | { type: 'show'; panes: PanePlace[] }
  /** `bytes` holds one byte a character, since keys and mouse reports need not be UTF-8. */
  | { type: 'input'; sessionId: string; bytes: string }
  | { type: 'colour'; slot: number; value: string }
  /** Whether the terminal's window has the focus. */
  | { type: 'focus'; isFocused: boolean }
  | { type: 'save'; projectId: string; state: string };

/** The terminal modes that a program has asked for, which the TUI mirrors while its pane has the focus. */
export type PaneModes = {
  applicationCursor: boolean;
  applicationKeypad: boolean;
  bracketedPaste: boolean;
  focusEvents: boolean;
  alternateScreen: boolean;
  mouse: 'none' | 'x10' | 'vt200' | 'drag' | 'any';
  sgrMouse: boolean;
  kittyFlags: number;
  modifyOtherKeys: number;
  cursorVisible: boolean;
  cursorStyle: number;
};

export type PaneFrame = {
  type: 'frame';
  place: PanePlace;
  rows: [y: number, ansi: string][];
  cursor: [x: number, y: number];
  modes?: PaneModes;
};

export type TuiOutput =
  | PaneFrame
  | { type: 'changed'; topics: string[] }
  | { type: 'notify'; text: string }
  | { type: 'copy'; base64: string }
  | { type: 'closing'; reason: string };

export class Channel<Incoming, Outgoing> {
  onMessage: (message: Incoming) => void = () => {};

  constructor(readonly stream: Duplex) {
    let partial = '';
    stream.setEncoding('utf8');
    // Every error is followed by `close`, which is what both sides act on.
    stream.on('error', () => {});
    stream.on('data', (chunk: string) => {
      const lines = chunk.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      if (partial.length > MESSAGE_LIMIT) stream.destroy();
      for (const line of lines) if (!stream.destroyed) this.receive(line);
    });
  }

  /** False when the other side has fallen behind. */
  send(message: Outgoing): boolean {
    return this.stream.writable && this.stream.write(`${JSON.stringify(message)}\n`);
  }

  /** The first message decides what a connection carries. */
  retyped<In, Out>(): Channel<In, Out> {
    return this as unknown as Channel<In, Out>;
  }

  private receive(line: string): void {
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {}
    if (typeof message === 'object' && message !== null && 'type' in message) this.onMessage(message as Incoming);
    else this.stream.destroy();
  }
}
