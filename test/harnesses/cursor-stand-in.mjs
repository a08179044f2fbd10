#!/usr/bin/env node
// Behaves as Cursor's documentation says that its CLI does, with the faults that such programs are known for.
import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';

const text = { type: 'string' };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  strict: false,
  options: { resume: text, 'plugin-dir': text },
});
let chat = flags.resume ?? randomUUID();
const log = (entry) => appendFileSync(`${process.env.HOME}/cursor.log`, `${JSON.stringify({ chat, ...entry })}\n`);
const read = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : '');
const wordsOf = (prompt) => prompt.replace(/^\[orx \w+\] /, '').trim();

function hook(name, fields) {
  const input = JSON.stringify({ hook_event_name: name, conversation_id: chat, ...fields });
  return ['.cursor/hooks.json', `${flags['plugin-dir']}/hooks/hooks.json`]
    .flatMap((file) => JSON.parse(read(file) || '{}').hooks?.[name] ?? [])
    .map(({ command }) => execSync(command, { input, encoding: 'utf8' }))
    .join('');
}

const context = read('.cursor/rules/orx.mdc') + hook('sessionStart');

function print(prompt) {
  const emit = (event) => console.log(JSON.stringify({ ...event, session_id: chat }));
  const say = (words) => emit({ type: 'assistant', message: { content: [{ type: 'text', text: words }] } });
  if (prompt.includes('no key')) {
    console.error('Error: Authentication required.');
    process.exit(1);
  }
  log({ prompt: wordsOf(prompt), context, flags, permissions: JSON.parse(read('.cursor/cli.json')).permissions });
  emit({ type: 'system', subtype: 'init' });
  emit({ type: 'user' });
  say('Let me see.');
  if (prompt.includes('launch')) execSync('orx exp run base', { stdio: 'ignore' });
  if (prompt.includes('train'))
    emit({
      type: 'tool_call',
      subtype: 'completed',
      tool_call: { shellToolCall: { args: { command: 'python3 train.py' }, result: { rejected: {} } } },
    });
  say(`Echo: ${wordsOf(prompt).slice(0, 20)}`);
  emit({ type: 'result', is_error: false, result: 'Let me see.Echo' });
}

function interact() {
  let [said, draft, dialog, pastedAt] = ['', '', '', 0];
  let answer;
  const draw = () =>
    process.stdout.write(
      `\x1b[2J\x1b[H\x1b[?2004h${said}\r\n\r\n${dialog || `  → ${draft.slice(0, 60) || 'Add a follow-up'}`}\r\n`,
    );
  const ask = (question) =>
    new Promise((resolve) => {
      [dialog, answer] = [question, resolve];
      draw();
    });

  async function submit(prompt) {
    if (prompt === '/new') {
      [chat, said] = [randomUUID(), 'New chat'];
      return hook('sessionStart');
    }
    log({ prompt: wordsOf(prompt), context });
    hook('beforeSubmitPrompt', { prompt });
    if (prompt.includes('launch')) execSync('orx exp run base', { stdio: 'ignore' });
    if (prompt.includes('slowly'))
      for (let frame = 0; !existsSync(`${process.env.HOME}/gate`); frame++) {
        said = `Pondering ${frame}`;
        draw();
        await delay(100);
      }
    if (prompt.includes('ask me')) await ask('Run this command? Waiting for approval...');
    said = `Echo: ${wordsOf(prompt).slice(0, 20)}`;
    draw();
    if (!prompt.includes('forget')) hook('stop', { status: 'completed' });
    hook('afterAgentResponse', { text: said });
  }

  process.stdin.setRawMode(true).setEncoding('utf8');
  process.stdin.on('data', (keys) => {
    if (dialog) {
      log({ answered: keys });
      dialog = '';
      answer();
    } else if (keys !== '\r') {
      draft = keys === '\x15' ? '' : draft + keys.replace(/\x1b\[20[01]~|\r/g, '');
      if (keys.includes('\x1b[201~')) pastedAt = Date.now();
    } else if (Date.now() - pastedAt > 120) {
      const prompt = draft;
      draft = '';
      submit(prompt).then(draw);
    }
    draw();
  });
  const trusted = process.env.STAND_IN_UNTRUSTED ? ask('Workspace Trust Required') : Promise.resolve();
  trusted.then(() => positionals[0] && submit(positionals[0])).then(draw);
}

if (flags.print) print(positionals[0]);
else interact();
