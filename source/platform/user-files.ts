/** Files that a person or an agent names. */
import { readFile, realpath, stat } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { codeOf, Failure, messageOf } from './failure.ts';

/** `name` is the file as they wrote it. One that is not there, or cannot be read, fails as `absence`. */
export async function readUserFile(
  { name, path }: { name: string; path: string },
  mostMegabytes: number,
  absence: Failure['kind'],
): Promise<Buffer> {
  const refuse = (error: unknown): never => {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') throw new Failure(absence, `${name} was not found. Check its path.`);
    throw new Failure(absence, `Cannot read ${name}: ${code === 'EACCES' ? 'permission denied' : messageOf(error)}.`);
  };
  const status = await stat(path).catch(refuse);
  if (!status.isFile())
    throw new Failure('usage', `${name} is not a file${status.isDirectory() ? ' but a folder' : ''}.`);
  if (status.size > mostMegabytes * 2 ** 20)
    throw new Failure('usage', `${name} is larger than the limit of ${mostMegabytes} MB.`);
  return readFile(path).catch(refuse);
}

/** Follows links, so that one cannot lead out of the folders. */
export async function isInside(path: string, folders: string[]): Promise<boolean> {
  const [real = path, ...roots] = await Promise.all([path, ...folders].map((one) => realpath(one).catch(() => one)));
  return roots.some((root) => relative(root, real).split(sep)[0] !== '..');
}
