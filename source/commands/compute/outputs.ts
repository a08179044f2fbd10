import { posix } from 'node:path';
import { runIdsEndedBy } from '../../../store/runs.ts';
import { Failure } from '../../platform/failure.ts';
import { workDirectory } from '../../runs/files.ts';
import { findRun } from '../../runs/find.ts';
import { type ManifestFile, readManifest } from '../../runs/manifest/manifest.ts';
import { faultsHere, outputsOf } from '../../runs/manifest/verify.ts';
import { fetchFiles, remoteJobOf } from '../../runs/outputs.ts';
import { pruneRuns } from '../../runs/prune.ts';
import { countOf, formatBytes } from '../../text/phrases.ts';
import { formatTable } from '../../text/table.ts';
import { ANY_AGENT, defineCommand } from '../command.ts';
import { runOf } from '../experiments/subject.ts';
import { faultLines, runArgument } from './manifest.ts';

const USUAL_AGE_SECONDS = 7 * 86_400;

const totalOf = (all: { bytes: number }[]): string => formatBytes(all.reduce((sum, { bytes }) => sum + bytes, 0));

function filesUnder(all: ManifestFile[], typed: string, runId: string): ManifestFile[] {
  const named = posix.normalize(typed).replace(/\/$/, '');
  const found = all.filter(({ path }) => named === '.' || path === named || path.startsWith(`${named}/`));
  if (found.length > 0) return found;
  throw new Failure('failed', `Run ${runId} wrote no ${typed}. \`orx manifest ${runId}\` lists its files.`);
}

export const fetchOutputs = defineCommand({
  name: 'fetch',
  summary: "Copy a remote run's output files here, and verify their hashes",
  details:
    "An experiment's slug stands for its latest run. With no PATH it takes every file of the manifest. Files that are already here are not copied again.",
  args: { ...runArgument, paths: { value: 'PATH', optional: true, many: true } },
  callers: ANY_AGENT,
  async run(call) {
    const { workspace, args, env, signal } = call;
    const run = runOf(call, args.run);
    const manifest = await readManifest(workspace.paths, run);
    if (manifest.prunedAt)
      throw new Failure('failed', `\`orx prune\` has deleted the files of run ${run.id}. Run it again.`);
    const all = outputsOf(manifest);
    const wanted =
      args.paths.length === 0 ? all : [...new Set(args.paths.flatMap((typed) => filesUnder(all, typed, run.id)))];
    const job = remoteJobOf(workspace, run, env, signal);
    const faults = await (job ? fetchFiles(job, wanted) : faultsHere(workspace.paths, run.id, wanted));
    const faulty = new Set(faults.map(({ path }) => path));
    return {
      directory: workDirectory(workspace.paths, run.id),
      files: wanted.filter(({ path }) => !faulty.has(path)),
      faults,
    };
  },
  text: ({ directory, files, faults }) =>
    [`${countOf(files.length, 'file')} (${totalOf(files)}) verified in ${directory}`, faultLines(faults)]
      .filter(Boolean)
      .join('\n'),
  exitCode: ({ faults }) => (faults.length > 0 ? 1 : 0),
});

export const prune = defineCommand({
  name: 'prune',
  summary: 'Free the disk that old runs and their snapshots take; logs and manifests stay',
  details:
    "With no RUN it takes the project's runs that ended over a week ago. It only lists them until you pass --yes.",
  args: { runs: { value: 'RUN', optional: true, many: true, completes: 'run' } },
  flags: {
    'older-than': {
      value: 'TIME',
      as: 'seconds',
      help: 'Take the runs that ended this long ago, such as 2d; 0 is all',
    },
    yes: { help: 'Delete the files, checkpoints included' },
  },
  async run({ workspace, args, flags, env, signal, project }) {
    const named = args.runs.map((reference) => findRun(workspace.db, reference));
    const going = named.find(({ endedAt }) => endedAt === null);
    if (going) throw new Failure('refused', `Run ${going.id} is still ${going.status}. Cancel it, or wait for it.`);
    const latest = Date.now() - (flags['older-than'] ?? (named.length > 0 ? 0 : USUAL_AGE_SECONDS)) * 1000;
    const ended =
      named.length > 0
        ? named.filter(({ endedAt }) => Number(endedAt) <= latest).map(({ id }) => id)
        : runIdsEndedBy(workspace.db, project().id, latest);
    return { deleted: flags.yes, places: await pruneRuns(workspace, ended, { env, signal, deletes: flags.yes }) };
  },
  text({ deleted, places }) {
    if (places.length === 0) return 'Nothing to delete. `--older-than 0` takes every run that has ended.';
    const freed = totalOf(places.filter(({ problem }) => !problem));
    const rows = places.map(({ runId, bytes, path, problem }) => [
      runId ?? 'snapshot',
      formatBytes(bytes),
      path,
      problem && `kept: ${problem}`,
    ]);
    return `${formatTable(rows)}\n${deleted ? `Freed ${freed}.` : `Pass --yes to delete these, and free ${freed}.`} Logs and manifests stay.`;
  },
  exitCode: ({ places }) => (places.some(({ problem }) => problem) ? 1 : 0),
});
