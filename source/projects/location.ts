/** Finds the repository around a folder from the files alone: starting git would double the time of a quick command. */
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** The top of the checkout that holds `folder`, which may be a linked worktree. */
function checkoutAround(folder: string): string | undefined {
  for (let current = folder; ; current = dirname(current)) {
    const marker = statSync(join(current, '.git'), { throwIfNoEntry: false });
    if (marker && (marker.isFile() || existsSync(join(current, '.git/HEAD')))) return current;
    if (current === dirname(current)) return undefined;
  }
}

/** A checkout's own git directory, and the one that all worktrees of its repository share. */
export function gitDirectoriesOf(checkout: string): { own: string; common: string } {
  const marker = join(checkout, '.git');
  const own = statSync(marker).isFile()
    ? resolve(
        checkout,
        readFileSync(marker, 'utf8')
          .replace(/^gitdir: /, '')
          .trimEnd(),
      )
    : marker;
  const pointer = join(own, 'commondir');
  return { own, common: existsSync(pointer) ? resolve(own, readFileSync(pointer, 'utf8').trimEnd()) : own };
}

/** The main checkout of the repository around `folder`, or else the folder itself. */
export function projectPathOf(folder: string): string {
  const real = realpathSync.native(folder);
  const checkout = checkoutAround(real);
  if (!checkout) return real;
  const { own, common } = gitDirectoriesOf(checkout);
  return own !== common && basename(common) === '.git' ? dirname(common) : checkout;
}

export const isRepository = (projectPath: string): boolean => existsSync(join(projectPath, '.git'));

/** The checkout whose HEAD a caller means: the one that it stands in, if that belongs to the project. */
export const checkoutOfCaller = (projectPath: string, cwd: string): string =>
  (existsSync(cwd) && projectPathOf(cwd) === projectPath && checkoutAround(cwd)) || projectPath;
