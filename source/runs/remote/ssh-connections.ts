/** One shared connection to each ssh host, made with the user's own ssh and its config. */
import { createHash } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { logins } from '../../../store/targets.ts';
import { Failure } from '../../platform/failure.ts';
import type { Environment } from '../../platform/paths.ts';
import type { Workspace } from '../../supervisor/workspace.ts';
import { Attachments } from '../../terminal/attachments.ts';
import type { Site } from '../backends/backend.ts';
import { lastWords, ProgramFailure, runProgram, unreachable } from './program.ts';
import type { Shell } from './shell.ts';

export const SSH_HOST = { means: 'a name from your ssh config, or user@host', pattern: /^\w[\w.@:%+-]*$/ };

const OPENING = ['ControlMaster=auto', 'ServerAliveInterval=30', 'ServerAliveCountMax=6'];
/** Where the shared connection is gone, ssh would otherwise log in afresh. */
const SHARING = ['ControlMaster=no', 'BatchMode=yes', 'ProxyCommand=false'];
const WANTS_A_PERSON = /Permission denied|Host key verification failed|Too many authentication failures/;

export class SshConnections {
  private readonly opening = new Map<string, Promise<void>>();

  constructor(private readonly workspace: Workspace) {}

  /** Opens the connection, unless it is open or only the person can. */
  async shellFor({ host, env }: Pick<Site, 'host' | 'env'>): Promise<Shell> {
    const socket = this.socketOf(host);
    const opened = this.opening.get(socket) ?? this.open(host, env).finally(() => this.opening.delete(socket));
    this.opening.set(socket, opened);
    await opened;
    return { label: host, env, argv: (remote) => this.command(host, env, SHARING, joinWords(remote)) };
  }

  /** `runInTerminal` lets ssh ask the person whatever it needs. */
  async logIn(host: string, env: Environment, runInTerminal: (argv: string[]) => Promise<number>): Promise<void> {
    const { db } = this.workspace;
    if (!(await this.isOpen(host, env))) {
      const account = `${this.socketOf(host)}.log`;
      const options = [...OPENING, 'ControlPersist=yes', 'LogLevel=VERBOSE'];
      const code = await runInTerminal(this.command(host, env, options, 'true', ['-E', account]));
      const said = await readFile(account, 'utf8').catch(() => '');
      await rm(account, { force: true });
      if (code !== 0)
        throw new Failure(
          'needsPerson',
          `The login to ${host} failed (${lastWords(said) || `ssh exited ${code}`}). Try again.`,
        );
      // A host that only wanted its key accepted needs nobody from now on.
      const isByKeyAlone = /^Authenticated to .* using "publickey"/m.test(said) && !said.includes('partial success');
      logins.remove(db, host);
      if (!isByKeyAlone) logins.insert(db, { id: host, isAwaited: false });
    }
    db.announce('logged-in', host);
  }

  private socketOf(host: string): string {
    const { data, runtime } = this.workspace.paths;
    return join(runtime, `ssh-${createHash('sha256').update(`${data}\0${host}`).digest('hex').slice(0, 12)}`);
  }

  private command(host: string, env: Environment, options: string[], remote: string, more: string[] = []): string[] {
    const ssh = env.ORX_SSH_COMMAND ? ['/bin/sh', '-c', `exec ${env.ORX_SSH_COMMAND} "$@"`, 'ssh'] : ['ssh'];
    const all = [
      `ControlPath="${this.socketOf(host)}"`,
      'RemoteCommand=none',
      'RequestTTY=no',
      'ClearAllForwardings=yes',
      ...options,
    ];
    return [...ssh, ...all.flatMap((option) => ['-o', option]), ...more, host, remote];
  }

  private isOpen(host: string, env: Environment): Promise<boolean> {
    const check = this.command(host, env, SHARING, 'true', ['-O', 'check']).slice(0, -1);
    return runProgram(check, { env }).then(
      () => true,
      () => false,
    );
  }

  private async open(host: string, env: Environment): Promise<void> {
    const { db } = this.workspace;
    if (await this.isOpen(host, env)) return;
    if (!logins.get(db, host)) {
      const options = [...OPENING, 'ControlPersist=10m', 'BatchMode=yes', 'ConnectTimeout=20'];
      try {
        return void (await runProgram(this.command(host, env, options, 'true'), { env }));
      } catch (error) {
        if (!(error instanceof ProgramFailure)) throw error;
        if (!WANTS_A_PERSON.test(error.stderr)) throw unreachable(host, error.message);
      }
    }
    const reason = `needs a login: the person must run \`orx compute login ${host}\``;
    if (!logins.get(db, host)?.isAwaited) {
      logins.put(db, { id: host, isAwaited: true });
      this.workspace.use(Attachments).notify(`${host} needs a login: orx compute login ${host}`);
    }
    throw new Failure('needsPerson', reason);
  }
}
