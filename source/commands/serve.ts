/** Runs one command for one connection, in the supervisor. */
import { once } from 'node:events';
import { projects } from '../../store/projects.ts';
import { exitCodeOf, explain, Failure } from '../platform/failure.ts';
import { version } from '../platform/installation.ts';
import { findProject, projectAround } from '../projects/registry.ts';
import { type Caller, identifyCaller } from '../supervisor/caller.ts';
import { Environments } from '../supervisor/environments.ts';
import { Lifetime } from '../supervisor/lifetime.ts';
import {
  type Channel,
  type CommandInput,
  type CommandOutput,
  type CommandRequest,
  PROTOCOL,
} from '../supervisor/protocol.ts';
import { logError, type Workspace } from '../supervisor/workspace.ts';
import { printable } from '../text/printable.ts';
import type { Call } from './command.ts';
import { type Invocation, parseInvocation } from './parse.ts';
import { present } from './present.ts';
import { asksForHelp, startsNoSupervisor } from './routing.ts';
import { commands } from './table.ts';

type CommandChannel = Channel<CommandInput, CommandOutput>;

function authorize({ command, given }: Invocation, { role }: Caller): void {
  if (role === 'person') return;
  const refuse = (what: string): never => {
    const instead =
      role === 'run'
        ? 'A run may only read.'
        : role === 'helper'
          ? 'Say in your closing reply what you need.'
          : 'Ask the person to do it.';
    throw new Failure('refused', `${what} is not open to ${role === 'agent' ? 'an' : 'a'} ${role}. ${instead}`);
  };
  if (!command.callers?.includes(role) && !command.turnsAway?.includes(role)) refuse(`\`orx ${command.name}\``);
  for (const name of given) if (command.flags?.[name]?.callers?.includes(role) === false) refuse(`--${name}`);
}

class Exchange {
  readonly receivedActions: (() => unknown)[] = [];
  private readonly gone = new AbortController();
  readonly signal = this.gone.signal;

  constructor(readonly channel: CommandChannel) {
    channel.stream.once('close', () => this.gone.abort(new Failure('failed', 'The client went away.')));
    channel.onMessage = () => {};
  }

  ask<Type extends CommandInput['type']>(
    question: CommandOutput,
    answer: Type,
  ): Promise<Extract<CommandInput, { type: Type }>> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.signal.addEventListener('abort', () => reject(this.signal.reason));
      this.channel.onMessage = (message) =>
        message.type === answer && resolve(message as Extract<CommandInput, { type: Type }>);
      this.channel.send(question);
    });
  }

  catchInterrupts(): AbortSignal {
    const interrupted = new AbortController();
    this.channel.onMessage = ({ type }) => type === 'interrupt' && interrupted.abort();
    this.channel.send({ type: 'catch-signals' });
    return AbortSignal.any([this.signal, interrupted.signal]);
  }

  async write(output: string | Uint8Array): Promise<void> {
    this.signal.throwIfAborted();
    const message: CommandOutput =
      typeof output === 'string'
        ? { type: 'out', text: output }
        : { type: 'bytes', base64: Buffer.from(output).toString('base64') };
    if (this.channel.send(message)) return;
    await once(this.channel.stream, 'drain', { signal: this.signal }).catch(() => {
      throw new Failure('failed', 'The client went away.');
    });
  }
}

function createCall(
  workspace: Workspace,
  request: CommandRequest,
  caller: Caller,
  invocation: Invocation,
  exchange: Exchange,
): Call {
  const { channel } = exchange;
  const owner = caller.session ?? caller.run;
  return {
    workspace,
    caller,
    args: invocation.args as Call['args'],
    flags: invocation.flags as Call['flags'],
    cwd: request.cwd,
    env: owner ? workspace.use(Environments).recall(owner.id).env : request.env,
    json: request.from === 'data' || invocation.flags.json === true,
    columns: request.columns,
    focusedSession: caller.role === 'person' ? request.focusedSession : undefined,
    stdinIsTerminal: request.stdinIsTerminal === true,
    signal: exchange.signal,
    catchInterrupts: () => exchange.catchInterrupts(),
    project: (reference) => {
      if (reference !== undefined) return findProject(workspace.db, reference);
      return owner ? projects.require(workspace.db, owner.projectId) : projectAround(workspace, request.cwd);
    },
    note: (text) => void channel.send({ type: 'err', text: `${printable(text)}\n` }),
    write: (output) => exchange.write(output),
    partial: (data) => void (request.from === 'data' && channel.send({ type: 'partial', data })),
    stdin: async () => (await exchange.ask({ type: 'read-stdin' }, 'stdin')).text,
    onceReceived: (action) => void exchange.receivedActions.push(action),
    runInTerminal: async (argv) => (await exchange.ask({ type: 'run', argv }, 'ran')).code,
    openTui: (target) => void channel.send({ type: 'tui', target }),
  };
}

async function answer(
  workspace: Workspace,
  request: CommandRequest,
  exchange: Exchange,
  sessionId?: string,
): Promise<number> {
  if (request.protocol !== PROTOCOL && !startsNoSupervisor(request.argv)) {
    throw new Failure(
      'failed',
      `The running supervisor (orx ${version}) speaks another protocol than this orx. Run \`orx down\`, then try again; sessions resume and runs go on.`,
    );
  }
  workspace.use(Lifetime).refuseIfStoreIsGone();
  const caller = identifyCaller(workspace.db, request.env, sessionId);
  if (caller.role === 'person') workspace.use(Environments).offer(request.env);
  const invocation = parseInvocation(
    commands,
    request.from === 'bar' && asksForHelp(request.argv)
      ? ['help', ...request.argv.filter((word) => !word.startsWith('-'))]
      : request.argv,
  );
  const { command, args, flags } = invocation;
  authorize(invocation, caller);
  if (request.from === 'bar' && command.view && !flags.json) {
    exchange.channel.send({ type: 'view', view: { name: command.view, argv: request.argv, args, flags } });
    return 0;
  }
  const call = createCall(workspace, request, caller, invocation, exchange);
  const data = await (command.run ?? command.runLocally)?.(call);
  // The result and the exit code go in one write, so that the client wakes once.
  exchange.channel.stream.cork();
  process.nextTick(() => exchange.channel.stream.uncork());
  if (request.from === 'data') exchange.channel.send({ type: 'data', data });
  else for await (const text of present(command, data, call)) await exchange.write(text);
  if (exchange.receivedActions.length > 0) {
    await exchange.ask({ type: 'acknowledge' }, 'received');
    for (const action of exchange.receivedActions) await action();
  }
  return command.exitCode?.(data) ?? 0;
}

export async function serveCommand(
  workspace: Workspace,
  channel: CommandChannel,
  request: CommandRequest,
  sessionId?: string,
): Promise<void> {
  const exchange = new Exchange(channel);
  try {
    channel.send({ type: 'exit', code: await answer(workspace, request, exchange, sessionId) });
  } catch (error) {
    if (!(error instanceof Failure) && !exchange.signal.aborted) logError('command', error);
    channel.send({ type: 'exit', code: exitCodeOf(error), error: printable(explain(error)) });
  }
  channel.stream.end();
}
