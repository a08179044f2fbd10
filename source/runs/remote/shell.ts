/** Runs scripts on a host. A script travels on stdin, so no argument list holds it and no login shell parses it. */

import { createReadStream } from 'node:fs';
import { quote } from 'shlex';
import { Failure } from '../../platform/failure.ts';
import type { Environment } from '../../platform/paths.ts';
import { inTurn } from '../../platform/queues.ts';
import { lastWords, ProgramFailure, type ProgramOptions, streamProgram, textOf, unreachable } from './program.ts';

export type Shell = {
  /** The host, for messages. */
  label: string;
  /** The command line that runs `remote` there. Shells with equal lines are the same shell. */
  argv(remote: string[]): string[];
  env: Environment;
};

export type ScriptOptions = Omit<ProgramOptions, 'env' | 'input'> & {
  /** Follows the script on stdin. */ file?: string;
};

const READER = ['sh', '-c', 'read -r script; eval "$(printf %b "$script")"'];
/** Whatever comes before this is a banner. */
const READY = '@orx ready\n';
const FAILED = '@orx failed';

export const keyOf = (shell: Shell): string => shell.argv([]).join('\0');

export const thisMachine = (env: Environment): Shell => ({ label: 'this machine', argv: (remote) => remote, env });

/** Throws `failed` when the script did, and `unreachable` when its end never arrived. */
export async function* streamScript(
  shell: Shell,
  script: string,
  { file, ...options }: ScriptOptions,
): AsyncGenerator<Buffer> {
  const whole = `printf ${quote(READY)}; (\n${script}\n) || { echo ${quote(FAILED)} >&2; exit 1; }`;
  async function* input(): AsyncGenerator<string | Buffer> {
    yield `${whole.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`;
    if (file) yield* createReadStream(file);
  }
  let banner: Buffer | undefined = Buffer.alloc(0);
  try {
    for await (const chunk of streamProgram(shell.argv(READER), { ...options, env: shell.env, input: input() })) {
      if (!banner) {
        yield chunk;
        continue;
      }
      banner = Buffer.concat([banner, chunk]);
      const at = banner.indexOf(READY);
      if (at < 0) continue;
      yield banner.subarray(at + READY.length);
      banner = undefined;
    }
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    const [said = '', after] = error.stderr.split(FAILED);
    if (after === undefined)
      throw unreachable(shell.label, error.status === 255 && !said ? 'the connection dropped' : error.message);
    throw new Failure('failed', `On ${shell.label}: ${lastWords(said) || 'a command failed'}`);
  }
  if (banner) throw unreachable(shell.label, lastWords(banner.toString()) || 'it ran no command');
}

/** Lets `most` pieces of one kind of work go on at once on a host. */
export const limited = <Result>(
  shell: Shell,
  kind: string,
  most: number,
  work: () => Promise<Result>,
): Promise<Result> => inTurn(`${kind} ${keyOf(shell)}`, work, most);

/** sshd allows ten sessions on a connection. */
export const runScript = (shell: Shell, script: string, options: ScriptOptions): Promise<string> =>
  limited(shell, 'scripts', 4, () => textOf(streamScript(shell, script, options)));
