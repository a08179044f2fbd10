import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Failure } from './failure.ts';

/** Read-only folders, such as Go's module cache, would stop `rm`. Neither command follows a link. */
export const REMOVAL = 'rm -rf "$@" 2>/dev/null || { chmod -R u+w "$@" 2>/dev/null; rm -rf "$@"; }';

/** In a process of its own: Node's `rm` visits every file on the thread that carries keystrokes. */
export async function removeFolders(...folders: string[]): Promise<void> {
  await promisify(execFile)('/bin/sh', ['-c', REMOVAL, 'sh', ...folders]).catch(({ stderr }: { stderr: string }) => {
    throw new Failure('failed', stderr.split('\n')[0] || `${folders[0]} could not be removed.`);
  });
}
