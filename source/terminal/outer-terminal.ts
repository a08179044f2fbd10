/** The person's real terminal: taken over for the TUI, and restored on every exit. */
import { execFile } from 'node:child_process';
import { writeSync } from 'node:fs';
import { shrinkWhenQuiet } from '../platform/idle-memory.ts';
import type { PaneModes } from '../supervisor/protocol.ts';
import { printable } from '../text/printable.ts';

const ENTER = '\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[?1004h\x1b[?1006h\x1b[>0u\x1b]10;?\x1b\\\x1b]11;?\x1b\\';
const LEAVE =
  '\x1b[<u\x1b[>4m\x1b[?1l\x1b>\x1b[0 q\x1b[?1003l\x1b[?1002l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l';

/** The settings that change what keys send, or how the cursor looks. orx's own views use the defaults. */
const settingsFor = (modes?: PaneModes): string[] => [
  modes?.applicationCursor ? '\x1b[?1h' : '\x1b[?1l',
  modes?.applicationKeypad ? '\x1b=' : '\x1b>',
  modes?.mouse === 'any' ? '\x1b[?1003h' : '\x1b[?1003l\x1b[?1002h',
  `\x1b[=${modes?.kittyFlags ?? 0};1u`,
  modes?.modifyOtherKeys ? `\x1b[>4;${modes.modifyOtherKeys}m` : '\x1b[>4m',
  `\x1b[${modes?.cursorStyle ?? 0} q`,
];

export class OuterTerminal {
  private isTaken = false;
  private settings: string[] = [];

  constructor() {
    process.on('exit', () => this.restore());
    // Errors mean that the terminal has gone, which SIGHUP or the end of stdin reports.
    for (const stream of [process.stdin, process.stdout]) stream.on('error', () => {});
  }

  get size(): { columns: number; rows: number } {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  take(): void {
    this.isTaken = true;
    this.settings = [];
    process.stdin.setRawMode(true);
    process.stdin.resume();
    this.write(ENTER);
  }

  restore(): void {
    if (!this.isTaken) return;
    this.isTaken = false;
    try {
      writeSync(1, LEAVE);
      process.stdin.setRawMode(false);
      process.stdin.pause();
    } catch {
      // There is no terminal left to restore.
    }
  }

  write(output: string): void {
    if (output === '' || !this.isTaken) return;
    process.stdout.write(output);
    shrinkWhenQuiet();
  }

  mirror(modes?: PaneModes): void {
    const wanted = settingsFor(modes);
    this.write(wanted.filter((setting, index) => setting !== this.settings[index]).join(''));
    this.settings = wanted;
  }

  /** OSC 52 reaches the clipboard over ssh too. By default tmux ignores it from a program, but passes on its own buffer. */
  copy(base64: string): void {
    if (process.env.TMUX)
      execFile('tmux', ['load-buffer', '-w', '-'], () => {})
        .stdin?.on('error', () => {})
        .end(base64, 'base64');
    this.write(`\x1b]52;c;${base64}\x07`);
  }

  /** A desktop notification where the terminal has them, and the bell everywhere. */
  notify(text: string): void {
    this.write(`\x1b]9;orx: ${printable(text)}\x07\x07`);
  }
}
