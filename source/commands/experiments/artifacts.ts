import { readdir, realpath, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { Failure } from '../../platform/failure.ts';
import { artifactsDirectory } from '../../projects/registry.ts';
import { readWindow } from '../../runs/logs.ts';
import { formatBytes, formatDuration } from '../../text/phrases.ts';
import { formatTable } from '../../text/table.ts';
import { defineCommand } from '../command.ts';

export type Artifact = { path: string; bytes: number; modifiedAt: number };
export type Artifacts = { directory: string; files: Artifact[]; text?: string };

const MOST_FILES = 2000;
const MOST_BYTES = 2 ** 20;

/** The shallowest first, and without following links. */
async function filesIn(directory: string): Promise<Artifact[]> {
  const files: Artifact[] = [];
  const folders = [''];
  for (const folder of folders)
    for (const entry of await readdir(join(directory, folder), { withFileTypes: true }).catch(() => [])) {
      if (files.length >= MOST_FILES) return files;
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      const status = entry.isFile() && (await stat(join(directory, path)).catch(() => undefined));
      if (status) files.push({ path, bytes: status.size, modifiedAt: Math.round(status.mtimeMs) });
    }
  return files;
}

async function textOf(directory: string, path: string): Promise<string> {
  const file = await realpath(resolve(directory, path)).catch(() => undefined);
  if (!file || relative(directory, file).startsWith('../') || !(await stat(file)).isFile())
    throw new Failure('failed', `There is no artifact "${path}". \`orx artifacts\` lists them.`);
  const { bytes, size } = await readWindow(file, 0, MOST_BYTES);
  if (bytes.includes(0)) return `This is not text. Open it with another program:\n${file}`;
  return size > MOST_BYTES ? `${bytes}\n\nThat was the first megabyte of ${file}` : bytes.toString();
}

export const artifactList = defineCommand({
  name: 'artifacts',
  summary: "List the reports and figures that the project's agents wrote, or print one",
  args: { file: { value: 'FILE', optional: true } },
  view: 'artifacts',
  async run({ workspace, args, note, project }): Promise<Artifacts> {
    const directory = artifactsDirectory(workspace.paths, project().id);
    if (args.file !== undefined) return { directory, files: [], text: await textOf(directory, args.file) };
    const files = (await filesIn(directory)).sort((a, b) => b.modifiedAt - a.modifiedAt);
    if (files.length === MOST_FILES) note(`Only ${MOST_FILES} files are listed.`);
    return { directory, files };
  },
  text: ({ directory, files, text }) =>
    text ??
    (files.length === 0
      ? `No artifacts yet. Agents write reports and figures to ${directory}`
      : `${directory}\n${formatTable(files.map(({ path, bytes, modifiedAt }) => [path, formatBytes(bytes), `${formatDuration(Date.now() - modifiedAt)} ago`]))}`),
});
