/** Ignored paths of the person's checkout, such as `data/` or `.env`, that sessions' worktrees see through symbolic links. */

import { existsSync } from 'node:fs';
import { appendFile, lstat, mkdir, readdir, readFile, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Project } from '../../store/projects.ts';
import { codeOf, Failure } from '../platform/failure.ts';
import { askGit, gitList, gitOutput } from '../platform/git.ts';
import { isInside } from '../platform/user-files.ts';
import { gitDirectoriesOf, isRepository } from '../projects/location.ts';

/** Relative to the top of the project, with no trailing slash. A relative path is taken from `cwd`, if it exists there. */
export function projectRelative(project: Project, checkout: string, cwd: string, typed: string): string {
  const fromCwd = resolve(cwd, typed);
  const isFromCwd = !relative(checkout, fromCwd).startsWith('..') && (isAbsolute(typed) || existsSync(fromCwd));
  const path = isFromCwd ? relative(checkout, fromCwd) : relative(project.path, resolve(project.path, typed));
  if (path !== '' && !/^(\.\.|\.git)(\/|$)|\n/.test(path)) return path;
  throw new Failure(
    'usage',
    `"${typed}" is not a path inside ${project.path}. For data that lives elsewhere, put an ignored symbolic link to it in the project.`,
  );
}

const trackedUnder = (project: Project, path: string): Promise<string[]> =>
  gitList(project.path, ['--literal-pathspecs', 'ls-files', '-z', '--', path]);

export async function checkLinkable(project: Project, path: string): Promise<void> {
  const refuse = (problem: string): never => {
    throw new Failure('usage', `Cannot link ${path}: ${problem}`);
  };
  if (!isRepository(project.path)) refuse('the project is no git repository, so its sessions work in place already.');
  if (!existsSync(join(project.path, path))) refuse(`there is no such path in ${project.path}.`);
  if ((await askGit(project.path, ['check-ignore', '--', `./${path}`])) !== null) return;
  const listed = (...flags: string[]): Promise<string> =>
    gitOutput(project.path, ['--literal-pathspecs', 'ls-files', '-o', '--exclude-standard', ...flags, '--', path]);
  if ((await listed()) !== '') refuse('git does not ignore it. Add it to .gitignore, or commit it.');
  if ((await listed('--ignored', '--directory')) === '' && (await trackedUnder(project, path)).length > 0)
    refuse('it is committed, so every worktree and run has it already.');
}

/** A pattern such as `data/` matches only folders, so git would report the link as a new file. */
async function excludeLink(project: Project, path: string): Promise<void> {
  const file = join(gitDirectoriesOf(project.path).common, 'info', 'exclude');
  const pattern = `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
  const text = await readFile(file, 'utf8').catch(() => '');
  if (text.split('\n').includes(pattern)) return;
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, `${text === '' || text.endsWith('\n') ? '' : '\n'}${pattern}\n`);
}

/** A committed link on the way must not lead out of the worktree. */
const staysIn = (worktree: string, folder: string): Promise<boolean> =>
  existsSync(folder) ? isInside(folder, [worktree]) : staysIn(worktree, dirname(folder));

/** Whatever the worktree has there already stays. A folder that it has, for a committed `.gitkeep` say, is filled entry by entry. */
async function link(project: Project, worktree: string, path: string): Promise<void> {
  const [source, place] = [join(project.path, path), join(worktree, path)];
  if (!existsSync(source) || !(await staysIn(worktree, dirname(place)))) return;
  const present = await lstat(place).catch(() => undefined);
  if (present?.isDirectory()) {
    const ignored = await gitList(project.path, [
      ...['--literal-pathspecs', 'ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
      ...['--', path],
    ]);
    const entries = ignored.map((entry) => entry.replace(/\/$/, ''));
    const inner = entries.includes(path) ? (await readdir(source)).map((name) => join(path, name)) : entries;
    for (const entry of inner.filter((name) => name.startsWith(`${path}/`))) await link(project, worktree, entry);
  } else if (!present) {
    await mkdir(dirname(place), { recursive: true });
    if ((await lstat(source)).isDirectory()) await excludeLink(project, path);
    await symlink(source, place).catch((error: unknown) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
  }
}

export async function linkInto(project: Project, worktree: string): Promise<void> {
  for (const path of project.links) await link(project, worktree, path);
}

/** Removes only links that point at the project's own copy. */
export async function unlinkFrom(project: Project, worktree: string, path: string): Promise<void> {
  const place = join(worktree, path);
  if (!(await staysIn(worktree, dirname(place)))) return;
  if ((await readlink(place).catch(() => '')) === join(project.path, path)) return rm(place);
  if ((await lstat(place).catch(() => undefined))?.isDirectory())
    for (const name of await readdir(place)) await unlinkFrom(project, worktree, join(path, name));
}
