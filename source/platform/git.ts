/** Every call to git goes through here. git fails rather than waits for a lock, so changes go `inTurn` under the repository's path. */
import { createReadStream, existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { join as joinWords } from 'shlex';
import { simpleGit } from 'simple-git';
import { Failure, messageOf } from './failure.ts';

export class GitRefusal extends Failure {}

/** Runs git in a folder and returns its output as it is. Any non-zero exit throws a GitRefusal. */
export async function gitOutput(folder: string, args: string[], input?: string): Promise<string> {
  if (!existsSync(folder))
    throw new Failure('failed', `${folder} no longer exists. Restore it, or open the project from its new place.`);
  const client = simpleGit({
    baseDir: folder,
    allowConfig: ['user.name', 'user.email', 'commit.gpgsign', 'core.quotepath', 'checkout.workers'],
    // By default simple-git stops reading 50 ms after the exit, which loses output under load. The bound is for a hook's daemon.
    completion: { onClose: true, onExit: 5000 },
    input: () => input,
    errors: (error, { exitCode, stdErr }) =>
      error ?? (exitCode === 0 ? undefined : Buffer.concat([...stdErr, Buffer.from(` (git exited ${exitCode})`)])),
  });
  // simple-git waits 50 ms more for a command that printed nothing; an empty chunk counts as output.
  client.outputHandler((_program, stdout) => process.nextTick(() => stdout.emit('data', Buffer.alloc(0))));
  try {
    return await client.raw(args);
  } catch (error) {
    if (/spawn git ENOENT/.test(messageOf(error)))
      throw new Failure('failed', 'git is not installed. Install it and try again.');
    throw new GitRefusal(
      'failed',
      `git ${args.find((word) => /^[a-z][a-z-]*$/.test(word))}: ${messageOf(error).trim()}`,
    );
  }
}

export const git = async (folder: string, args: string[], input?: string): Promise<string> =>
  (await gitOutput(folder, args, input)).trimEnd();

/** For a command that is given `-z`. */
export const gitList = async (folder: string, args: string[]): Promise<string[]> =>
  (await gitOutput(folder, args)).split('\0').filter(Boolean);

/** For questions that git answers with its exit code. */
export const askGit = (folder: string, args: string[]): Promise<string | null> =>
  git(folder, args).catch((error: unknown) => {
    if (error instanceof GitRefusal) return null;
    throw error;
  });

export const resolveCommit = (folder: string, revision: string): Promise<string | null> =>
  askGit(folder, ['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);

/** Edited, staged and new files that no commit holds. Ignored files are not among them. */
export async function uncommittedFiles(folder: string): Promise<string[]> {
  const status = await gitList(folder, ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames']);
  return status.map((entry) => entry.slice(3));
}

export type Worktree = { path: string; head?: string; branch?: string };

/** The repository's checkouts as git has them on record, also those whose folder has gone. */
export async function worktreesOf(repository: string): Promise<Worktree[]> {
  const listing = (await askGit(repository, ['worktree', 'list', '--porcelain'])) ?? '';
  return [...listing.matchAll(/^worktree (.+)(?:\nHEAD (\w+))?(?:\nbranch refs\/heads\/(.+))?/gm)].map(
    ([, path = '', head, branch]) => ({ path, head, branch }),
  );
}

const LONGEST_DIFF_MB = 4;

/** A diff for a reader, cut at the limit. It goes through a file, since one of generated data can run to gigabytes. */
export async function gitDiff(folder: string, args: string[]): Promise<string> {
  const scratch = await mkdtemp(join(tmpdir(), 'orx-diff-'));
  const file = join(scratch, 'diff');
  try {
    const plain = ['--no-color', '--no-ext-diff', '--no-textconv', `--output=${file}`];
    await git(folder, ['--no-optional-locks', '-c', 'core.quotepath=false', 'diff', ...plain, ...args]);
    const start = await buffer(createReadStream(file, { end: LONGEST_DIFF_MB * 2 ** 20 }));
    const rest = `\nOnly the first ${LONGEST_DIFF_MB} MB are shown. For all of it: git -C ${joinWords([folder, 'diff', ...args])}`;
    return start.toString().trimEnd() + (start.length > LONGEST_DIFF_MB * 2 ** 20 ? rest : '');
  } finally {
    await rm(scratch, { recursive: true });
  }
}
