/** The files that a run gets. `git archive` alone drops submodules and `export-ignore`d files, and rewrites others. */

import { existsSync, readdirSync, statSync } from 'node:fs';
import { appendFile, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Project } from '../../store/projects.ts';
import { Failure } from '../platform/failure.ts';
import { askGit, GitRefusal, git, gitOutput, resolveCommit } from '../platform/git.ts';
import { newId } from '../platform/ids.ts';
import type { Paths } from '../platform/paths.ts';
import { gitDirectoriesOf } from '../projects/location.ts';
import { short, someOf } from '../text/phrases.ts';
import { snapshotPath } from './files.ts';

type Entry = { mode: string; id: string; size: number; path: string };
/** `prefix` is its place in the snapshot: empty, or ending in a slash. */
type Repository = { gitDirectory: string; commit: string; prefix: string };
type Contents = { submodules: Repository[]; largeFiles: { mode: string; path: string; stored: string }[] };
/** `scratch` is a repository that borrows the others' objects, and has none of their settings or attributes. */
type Job = { project: Project; scratch: string };

const SUBMODULE_MODE = '160000';
const LONGEST_POINTER = 1024;
const POINTER = /^(\w+) blob \d+\nversion https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:([\da-f]{64})\nsize (\d+)$/gm;
const AS_COMMITTED = '* -export-ignore -export-subst -text -eol -ident -filter -working-tree-encoding\n';

async function makeScratch(scratch: string, isSha256: boolean): Promise<void> {
  const format = isSha256 ? '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n' : '';
  const files = {
    HEAD: 'ref: refs/heads/snapshot\n',
    config: `${format}[core]\ncompression = 0\nignorecase = false\n[tar]\numask = 022\n`,
    'info/attributes': AS_COMMITTED,
  };
  for (const folder of ['refs', 'info', 'objects/info'])
    await mkdir(join(scratch, '.git', folder), { recursive: true });
  for (const [name, text] of Object.entries(files)) await writeFile(join(scratch, '.git', name), text);
}

const borrow = (scratch: string, gitDirectory: string): Promise<void> =>
  appendFile(join(scratch, '.git/objects/info/alternates'), `${join(gitDirectory, 'objects')}\n`);

async function entriesOf(folder: string, commit: string, ...flags: string[]): Promise<Entry[]> {
  const listing = await gitOutput(folder, ['ls-tree', '-r', '-l', '-z', '--full-tree', ...flags, commit]);
  return [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(
    ([, mode = '', id = '', size, path = '']) => ({ mode, id, size: Number(size), path }),
  );
}

const blobs = (folder: string, entries: Entry[]): Promise<string> | string =>
  entries.length === 0 ? '' : gitOutput(folder, ['cat-file', '--batch'], entries.map(({ id }) => `${id}\n`).join(''));

/** Only folders are listed, since a listing of every file would hold up the main thread. */
const submodulesOf = async (folder: string, commit: string): Promise<Entry[]> =>
  (await entriesOf(folder, commit, '-d')).filter(({ mode }) => mode === SUBMODULE_MODE);

const usesLfs = async (folder: string, commit: string): Promise<boolean> =>
  (await askGit(folder, [
    '--no-literal-pathspecs',
    'grep',
    '-lF',
    'filter=lfs',
    commit,
    '--',
    ':(top,glob)**/.gitattributes',
  ])) !== null;

async function largeFilesOf({ project, scratch }: Job, repository: Repository): Promise<Contents['largeFiles']> {
  if (!(await usesLfs(scratch, repository.commit))) return [];
  const small = (await entriesOf(scratch, repository.commit)).filter(({ size }) => size <= LONGEST_POINTER);
  const pointers = new Map([...(await blobs(scratch, small)).matchAll(POINTER)].map((match) => [match[1], match]));
  const storages = ['lfs', (await askGit(project.path, ['config', '--get', 'lfs.storage'])) ?? 'lfs'];
  const missing: string[] = [];
  const files = small.flatMap(({ mode, id, path }) => {
    const [, , digest, size] = pointers.get(id) ?? [];
    if (!digest) return [];
    const stored = storages
      .map((storage) =>
        resolve(repository.gitDirectory, storage, 'objects', digest.slice(0, 2), digest.slice(2, 4), digest),
      )
      .find((file) => statSync(file, { throwIfNoEntry: false })?.size === Number(size));
    if (!stored) missing.push(repository.prefix + path);
    return stored ? [{ mode, path: repository.prefix + path, stored }] : [];
  });
  if (missing.length === 0) return files;
  throw new Failure(
    'refused',
    `The Git LFS content of ${someOf(missing)} is not on this machine, so the run would get only pointers. Fetch it with \`git lfs fetch origin ${repository.commit}\` in ${resolve(project.path, repository.prefix)}.`,
  );
}

/** A submodule's objects are with the main checkout, or with whichever worktree initialised it. */
async function findSubmodule({ project, scratch }: Job, parent: Repository, { id, path }: Entry): Promise<Repository> {
  const settings = await askGit(scratch, ['config', '-z', '--blob', `${parent.commit}:.gitmodules`, '--list']);
  const name = [...(settings ?? '').matchAll(/submodule\.([^\0]*)\.path\n([^\0]*)/g)].find(
    (match) => match[2] === path && !match[1]?.split('/').includes('..'),
  )?.[1];
  const worktrees = join(parent.gitDirectory, 'worktrees');
  const homes = [
    parent.gitDirectory,
    ...(existsSync(worktrees) ? readdirSync(worktrees).map((worktree) => join(worktrees, worktree)) : []),
  ];
  const checkout = join(project.path, parent.prefix, path);
  const places = [
    ...(existsSync(join(checkout, '.git')) ? [gitDirectoriesOf(checkout).common] : []),
    ...(name ? homes.map((home) => join(home, 'modules', name)) : []),
  ];
  for (const gitDirectory of places.filter((place) => existsSync(join(place, 'objects')))) {
    await borrow(scratch, gitDirectory);
    if (await resolveCommit(scratch, id)) return { gitDirectory, commit: id, prefix: `${parent.prefix}${path}/` };
  }
  throw new Failure(
    'refused',
    `The submodule ${parent.prefix}${path} is not on this machine at commit ${short(id)}, so it would be empty in the run. Fetch it with \`git submodule update --init --recursive\` on the experiment's branch.`,
  );
}

async function contentsOf(job: Job, repository: Repository): Promise<Contents> {
  const contents: Contents = { submodules: [], largeFiles: await largeFilesOf(job, repository) };
  for (const entry of await submodulesOf(job.scratch, repository.commit)) {
    const submodule = await findSubmodule(job, repository, entry);
    const inner = await contentsOf(job, submodule);
    contents.submodules.push(submodule, ...inner.submodules);
    contents.largeFiles = contents.largeFiles.concat(inner.largeFiles);
  }
  return contents;
}

/** A commit like the original, with the submodules' files and the LFS content in place. */
async function flatten(scratch: string, commit: string, { submodules, largeFiles }: Contents): Promise<string> {
  await git(scratch, ['read-tree', commit]);
  for (const submodule of submodules) {
    await git(scratch, ['update-index', '--force-remove', '--', submodule.prefix.slice(0, -1)]);
    await git(scratch, ['read-tree', `--prefix=${submodule.prefix}`, submodule.commit]);
  }
  if (largeFiles.length > 0) {
    const stored = largeFiles.map((file) => `${file.stored}\n`).join('');
    const ids = (await git(scratch, ['hash-object', '-w', '--no-filters', '--stdin-paths'], stored)).split('\n');
    const entries = largeFiles.map(({ mode, path }, index) => `${mode} ${ids[index]}\t${path}\0`).join('');
    await git(scratch, ['update-index', '-z', '--index-info'], entries);
  }
  const people = (await git(scratch, ['cat-file', 'commit', commit])).match(/^author .*\ncommitter .*$/m)?.[0];
  const text = `tree ${await git(scratch, ['write-tree'])}\n${people}\n\nSnapshot of ${commit}\n`;
  return git(scratch, ['hash-object', '-t', 'commit', '-w', '--stdin'], text);
}

/** The path of a tar file that holds exactly the commit's files. It is made once for each commit. */
export async function snapshotArchive(paths: Paths, project: Project, commit: string): Promise<string> {
  const archive = snapshotPath(paths, commit);
  if (existsSync(archive)) return archive;
  const top = { gitDirectory: gitDirectoriesOf(project.path).common, commit, prefix: '' };
  const scratch = join(dirname(archive), `draft-${newId()}`);
  try {
    await makeScratch(scratch, commit.length === 64);
    await borrow(scratch, top.gitDirectory);
    const contents = await contentsOf({ project, scratch }, top);
    const isPlain = contents.submodules.length + contents.largeFiles.length === 0;
    const whole = isPlain ? commit : await flatten(scratch, commit, contents);
    await git(scratch, ['archive', '--format=tar', '-o', 'source.tar', whole]);
    await rename(join(scratch, 'source.tar'), archive);
    return archive;
  } catch (error) {
    if (!(error instanceof GitRefusal)) throw error;
    throw new Failure('refused', `The files of commit ${short(commit)} cannot be copied: ${error.message}`);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Refuses a commit whose files are not all here. No ref protects submodule or LFS content, so that is copied at once. */
export async function secureSnapshot(paths: Paths, project: Project, commit: string): Promise<void> {
  if (existsSync(snapshotPath(paths, commit))) return;
  const [submodules, hasLfs] = await Promise.all([submodulesOf(project.path, commit), usesLfs(project.path, commit)]);
  if (submodules.length > 0 || hasLfs) await snapshotArchive(paths, project, commit);
}
