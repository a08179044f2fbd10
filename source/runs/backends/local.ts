/** This machine. The wrapper is a detached process, so it outlives the supervisor. */

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, type FSWatcher, statSync, watch } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { withSnapshotImports } from '../../experiments/editable-installs.ts';
import { Failure } from '../../platform/failure.ts';
import { OWNER_VARIABLE } from '../../platform/processes.ts';
import { withOrxOnPath } from '../../sessions/agent-environment.ts';
import { runToken } from '../../supervisor/caller.ts';
import { workDirectory } from '../files.ts';
import { type Job, requireKeys } from '../job.ts';
import type { Backend } from './backend.ts';

/** The log and the inventory grow by the line, and would otherwise wake the supervisor for each. */
const PAUSE_MS = 30;
const UNWATCHED_POLL_MS = 500;

/** The ends of the wrappers that this supervisor started. Any other has to be polled. */
const ownWrappers = new WeakMap<Job, Promise<unknown>>();

const callWrapper = (job: Job, action: string, env = job.env): ChildProcess =>
  spawn('/bin/sh', [join(job.mirror, 'job.sh'), action], {
    env,
    cwd: '/',
    detached: true,
    stdio: 'ignore',
  });

/** Returns the function that stops watching. */
function watchProgress(job: Job, onExit: () => void): () => void {
  let watcher: FSWatcher | undefined;
  let timer: NodeJS.Timeout | undefined;
  let logSize: number | undefined;
  const stop = (): void => {
    watcher?.close();
    clearTimeout(timer);
  };
  const lookIn = (ms: number): void => {
    stop();
    timer = setTimeout(look, ms);
  };
  const look = (): void => {
    try {
      watcher = watch(job.mirror, () => lookIn(PAUSE_MS)).on('error', () => {});
    } catch {
      // Shared machines run out of inotify watches.
      lookIn(UNWATCHED_POLL_MS);
    }
    const size = statSync(join(job.mirror, 'log'), { throwIfNoEntry: false })?.size;
    if (size !== logSize) job.announceLog();
    logSize = size;
    if (existsSync(join(job.mirror, 'exit'))) onExit();
    else if (existsSync(join(job.mirror, 'state'))) job.report();
  };
  look();
  return stop;
}

export const local: Backend = {
  settings: [],
  access: [],

  connect: async ({ workspace }) => ({ root: join(workspace.paths.data, 'runs') }),

  async submit(job) {
    const { run, workspace, project } = job;
    const claim = join(job.mirror, 'claim');
    if (existsSync(claim)) return job.name;
    requireKeys(workspace, run.id);
    const links = Object.fromEntries(project.links.map((path) => [path, join(project.path, path)]));
    const script = job.wrapper({ snapshot: await job.snapshot(), links });
    // Written in place, because a wrapper that an earlier supervisor started may be reading the same text.
    const file = join(job.mirror, 'job.sh');
    await writeFile(file, script, { flag: existsSync(file) ? 'r+' : 'w', mode: 0o600 });
    const env = await withSnapshotImports(workspace.paths, project, job.env, workDirectory(workspace.paths, run.id));
    job.signal.throwIfAborted();
    const wrapper = callWrapper(job, 'run', {
      ...withOrxOnPath(workspace.paths, env),
      ORX_TOKEN: runToken(run.id),
      [OWNER_VARIABLE]: `wrapper-${run.id}`,
    });
    await once(wrapper, 'spawn');
    ownWrappers.set(job, new Promise((resolve) => wrapper.once('exit', resolve)));
    // To the next supervisor, a recorded job that has made no claim would look like one that vanished.
    while (!existsSync(claim) && wrapper.exitCode === null && !wrapper.signalCode) await delay(2);
    return job.name;
  },

  async observe(job) {
    const finished = new AbortController();
    const stopWatching = watchProgress(job, () => finished.abort());
    const over = AbortSignal.any([finished.signal, job.signal]);
    let attendant: ChildProcess | undefined;
    try {
      if (!over.aborted) await Promise.race([ownWrappers.get(job), once(over, 'abort')]);
      if (!over.aborted && !existsSync(join(job.mirror, 'exit'))) {
        attendant = callWrapper(job, 'attend');
        await Promise.race([once(attendant, 'exit'), once(over, 'abort')]);
      }
      job.signal.throwIfAborted();
      if (attendant?.signalCode)
        throw new Failure('unreachable', 'orx lost sight of its process, and is looking again');
      return undefined;
    } finally {
      stopWatching();
      attendant?.kill();
    }
  },

  async cancel(job) {
    if (!existsSync(join(job.mirror, 'job.sh'))) return false;
    await once(callWrapper(job, 'cancel'), 'exit');
    return true;
  },
};
