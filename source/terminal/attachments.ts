/** The TUIs that are attached: what each shows, and what they are told. */
import { saveTuiState } from '../../store/configuration.ts';
import {
  type AttachRequest,
  type Channel,
  type PanePlace,
  PROTOCOL,
  type TuiInput,
  type TuiOutput,
} from '../supervisor/protocol.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { opening } from '../text/printable.ts';
import { terminalColours } from './emulator.ts';
import { Feed } from './feed.ts';
import { Panes } from './panes.ts';

type Attachment = {
  channel: Channel<TuiInput, TuiOutput>;
  feeds: Map<string, Feed>;
  topics: Set<string>;
  isFocused: boolean;
  projectId?: string;
};

const ANNOUNCE_MS = 20;

export class Attachments {
  /** Told of a key for a session whose program is not running. */
  onKeyForSleeper: (sessionId: string, bytes: string) => void = () => {};
  /** When a session last got a key, on the monotonic clock. */
  typedAt = Number.NEGATIVE_INFINITY;
  private readonly attached = new Set<Attachment>();
  private readonly panes: Panes;
  private timer?: NodeJS.Timeout;

  constructor(private readonly workspace: Workspace) {
    this.panes = workspace.use(Panes);
    this.panes.onReplaced = (sessionId, pane) => {
      pane?.on('copy', (base64) => this.isShown(sessionId) && this.broadcast({ type: 'copy', base64 }));
      for (const attachment of this.attached) {
        const feed = attachment.feeds.get(sessionId);
        if (feed) this.feed(attachment, feed.place);
      }
    };
    workspace.db.onChange((changes) => {
      for (const { topics } of this.attached) for (const topic of changes.keys()) topics.add(topic);
      if (this.attached.size > 0) this.timer ??= setTimeout(() => this.announce(), ANNOUNCE_MS);
    });
  }

  isAttachedTo(projectId: string): boolean {
    return [...this.attached].some((attachment) => attachment.projectId === projectId);
  }

  isShown(sessionId: string): boolean {
    return [...this.attached].some(({ feeds }) => feeds.has(sessionId));
  }

  /** Shown in a window that the person is looking at, as far as the terminal tells. */
  isWatched(sessionId: string): boolean {
    return [...this.attached].some(({ feeds, isFocused }) => isFocused && feeds.has(sessionId));
  }

  /** Shows a line in every TUI, and rings the terminal's notification. */
  notify(text: string): void {
    this.broadcast({ type: 'notify', text: opening(text, 200) });
  }

  broadcast(message: TuiOutput): void {
    for (const { channel } of this.attached) if (!channel.stream.writableNeedDrain) channel.send(message);
  }

  attach(channel: Channel<TuiInput, TuiOutput>, request: AttachRequest): void {
    if (request.protocol !== PROTOCOL) {
      channel.send({ type: 'closing', reason: 'The supervisor is of another version. Run `orx down`, then `orx`.' });
      return;
    }
    const attachment: Attachment = { channel, feeds: new Map(), topics: new Set(), isFocused: true };
    this.attached.add(attachment);
    channel.stream.on('drain', () => this.announce());
    channel.stream.once('close', () => {
      this.attached.delete(attachment);
      this.show(attachment, []);
      this.workspace.db.announce('detached', attachment.projectId ?? '');
    });
    channel.onMessage = (message) => {
      if (message.type === 'input') this.input(attachment, message.sessionId, message.bytes);
      else if (message.type === 'show') this.show(attachment, message.panes);
      else if (message.type === 'focus') this.focus(attachment, message.isFocused);
      else if (message.type === 'colour') terminalColours.set(message.slot, message.value);
      else if (message.type === 'save') {
        attachment.projectId = message.projectId;
        saveTuiState(this.workspace.db, message.projectId, message.state);
      }
    };
  }

  private announce(): void {
    this.timer = undefined;
    for (const { channel, topics } of this.attached) {
      if (topics.size === 0 || channel.stream.writableNeedDrain) continue;
      channel.send({ type: 'changed', topics: [...topics] });
      topics.clear();
    }
  }

  private focus(attachment: Attachment, isFocused: boolean): void {
    attachment.isFocused = isFocused;
    for (const sessionId of attachment.feeds.keys()) this.workspace.db.announce('shown', sessionId);
  }

  private input(attachment: Attachment, sessionId: string, bytes: string): void {
    this.typedAt = performance.now();
    const pane = this.panes.running(sessionId);
    if (!pane?.isRunning) return this.onKeyForSleeper(sessionId, bytes);
    // Of two terminals that show one session, the one that types sets its size.
    const place = attachment.feeds.get(sessionId)?.place;
    if (place) pane.resize(place.columns, place.rows);
    pane.type(bytes);
  }

  private show(attachment: Attachment, places: PanePlace[]): void {
    for (const [sessionId, feed] of attachment.feeds) {
      if (places.some((place) => JSON.stringify(place) === JSON.stringify(feed.place))) continue;
      feed.close();
      attachment.feeds.delete(sessionId);
      this.workspace.db.announce('shown', sessionId);
    }
    for (const place of places) if (!attachment.feeds.has(place.sessionId)) this.feed(attachment, place);
  }

  private feed(attachment: Attachment, place: PanePlace): void {
    attachment.feeds.get(place.sessionId)?.close();
    this.panes.setSize(place.sessionId, place);
    const pane = this.panes.screenOf(place.sessionId);
    pane.resize(place.columns, place.rows);
    attachment.feeds.set(place.sessionId, new Feed(attachment.channel, pane, place));
    this.workspace.db.announce('shown', place.sessionId);
  }
}
