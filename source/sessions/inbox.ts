/** A session's stored queue of messages. Each goes queued → sent → confirmed. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Db } from '../../store/database.ts';
import { type Message, type MessageKind, messages, messagesIn } from '../../store/messages.ts';
import { sessions } from '../../store/sessions.ts';
import { appendTranscript } from '../../store/transcript.ts';
import type { Delivery } from '../harnesses/harness.ts';
import { harnessNamed } from '../harnesses/registry.ts';
import { Failure } from '../platform/failure.ts';
import { newId } from '../platform/ids.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { opening, printable } from '../text/printable.ts';
import { sessionDirectory } from './directories.ts';

const MESSAGE_TEXT_LIMIT = 4 * 2 ** 20;
/** Claude Code's wake-up hook carries 20 KB. Anything longer names a file. */
const INLINE_LIMIT = 16_000;

export const markerOf = (id: string): string => `[orx ${id}]`;

export const messageIdsIn = (text: string): string[] =>
  [...text.matchAll(/\[orx ([a-z\d]{10})\]/g)].map(([, id = '']) => id);

export type Posting = { kind: MessageKind; text: string; subject?: string; notBefore?: number };

/** Removes notices that have not been sent yet. */
export function withdraw(db: Db, sessionId: string, ...subjects: string[]): void {
  for (const message of messagesIn(db, sessionId, 'queued'))
    if (subjects.includes(message.subject ?? '')) messages.remove(db, message.id);
  db.announce('inbox', sessionId);
}

/** Queues a message, in place of a waiting one on the same subject. A sleeping or failed session resumes for it. */
export function post({ db }: Workspace, sessionId: string, { kind, text, subject, notBefore }: Posting): Message {
  const session = sessions.require(db, sessionId);
  if (!harnessNamed(db, session.harness).takesMessages)
    throw new Failure('usage', `A ${session.harness} session takes no messages. Type into its pane instead.`);
  if (Buffer.byteLength(text) > MESSAGE_TEXT_LIMIT)
    throw new Failure(
      'usage',
      `A message holds at most ${MESSAGE_TEXT_LIMIT / 2 ** 20} MB. Put the text in a file and name it.`,
    );
  return db.transaction(() => {
    if (subject) withdraw(db, sessionId, subject);
    sessions.update(db, sessionId, {
      held: false,
      ...(!session.hasTitle && kind !== 'notice' && { title: opening(text, 40), hasTitle: true }),
    });
    db.announce('inbox', sessionId);
    return messages.insert(db, {
      id: newId(),
      sessionId,
      kind,
      subject: subject ?? null,
      text,
      state: 'queued',
      notBefore: notBefore ?? null,
      createdAt: Date.now(),
    });
  });
}

/** What the next turn gets: one message from the person, or all the notices that are due and fit. */
export function nextBatch(db: Db, sessionId: string): Message[] {
  const due = messagesIn(db, sessionId, 'queued').filter(({ notBefore }) => (notBefore ?? 0) <= Date.now());
  if (due[0]?.kind !== 'notice') return due.slice(0, 1);
  let size = 0;
  return due.filter(({ text }, index) => {
    size += Buffer.byteLength(text) + 20;
    return index === 0 || size <= INLINE_LIMIT;
  });
}

/** Marks a batch as sent and words it for the agent. */
export function takeForDelivery({ db, paths }: Workspace, batch: Message[]): Delivery | undefined {
  const [first] = batch;
  if (!first) return undefined;
  const shorten = ({ id, sessionId, text }: Message): string => {
    if (Buffer.byteLength(text) <= INLINE_LIMIT) return printable(text);
    const folder = join(sessionDirectory(paths, sessionId), 'messages');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${id}.md`), text);
    return `This message is long, so it is in a file. Read all of \`${join(folder, `${id}.md`)}\` and act on it. It begins: ${opening(text, 300)}`;
  };
  const text = batch.map((message) => `${markerOf(message.id)} ${shorten(message)}`).join('\n\n');
  setState(db, batch, 'sent');
  return { id: first.id, kind: first.kind, text, plainText: batch.map((message) => message.text).join('\n\n') };
}

export function setState(db: Db, batch: Message[], state: Message['state']): void {
  db.transaction(() => {
    for (const { id } of batch) messages.update(db, id, { state });
  });
}

/** Confirms the unconfirmed messages whose ids stand in the agent's own text, and enters them in the transcript. */
export function confirmEchoed(db: Db, sessionId: string, echo: string): Message[] {
  const ids = new Set(messageIdsIn(echo));
  const echoed = [...messagesIn(db, sessionId, 'sent'), ...messagesIn(db, sessionId, 'queued')].filter(({ id }) =>
    ids.has(id),
  );
  db.transaction(() => {
    setState(db, echoed, 'confirmed');
    for (const { kind, text } of echoed) {
      const { turn, personMessages } = sessions.require(db, sessionId);
      appendTranscript(db, sessionId, { turn, role: kind === 'notice' ? 'system' : 'user', text });
      if (kind === 'person') sessions.update(db, sessionId, { personMessages: personMessages + 1 });
    }
  });
  return echoed;
}
