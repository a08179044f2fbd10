/** Ray, through its Jobs API. A job's output is the only way back from it, so the relay writes there. */

import { stat } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { quote } from 'shlex';
import { Failure } from '../../../platform/failure.ts';
import { newId } from '../../../platform/ids.ts';
import { TaskWorker } from '../../../platform/task-worker.ts';
import { formatBytes } from '../../../text/phrases.ts';
import { opening } from '../../../text/printable.ts';
import { checkUntimedFlavor, parseFlavor } from '../../flavor.ts';
import type { Job } from '../../job.ts';
import { linesOf } from '../../remote/frames.ts';
import { mirrorFrom, relayScript } from '../../remote/mirror.ts';
import { textOf, unreachable } from '../../remote/program.ts';
import { exportsOf, inRunDirectory, writeOnce } from '../../remote/staging.ts';
import { snapshotArchive } from '../../snapshot.ts';
import type { Backend } from '../backend.ts';
import { hasEnded, RAY_ADDRESS, RayApi, type RayJob } from './api.ts';
import type { PackageTasks } from './ray-package.worker.ts';

const LIMIT_BYTES = 100 * 2 ** 20;
const ZIP_OVERHEAD = 1024;
const PACE = { tick: 0.3, settles: false };
const ERRAND_START_MS = 90_000;
/** The ids and addresses that Ray lists before it says why an actor died. */
const ACTOR_PARTICULARS = /The actor died unexpectedly.*(\n\t.*)+\n(.*Worker exit detail: )?/;
const AFTER_THE_CAUSE = /, last available logs|\sMemory on the node \(/;

const packer = new TaskWorker<PackageTasks>('ray-package');

async function checkSize(archive: string): Promise<string> {
  const { size } = await stat(archive);
  if (size + ZIP_OVERHEAD <= LIMIT_BYTES) return archive;
  const largest = (await packer.run('largestPaths', archive)).map(([path, bytes]) => `${path} (${formatBytes(bytes)})`);
  throw new Failure(
    'refused',
    `The snapshot is ${formatBytes(size)}, and Ray takes at most 100 MiB. The largest paths: ${largest.join(', ')}. Remove them from the commit, and read them from storage that the cluster can reach.`,
  );
}

/** Ray puts each package of `py_modules` on PYTHONPATH. */
const findInPackages = (name: string): string =>
  `IFS=:; for found in $PYTHONPATH; do found=$found/${name}; [ ! -f "$found" ] || break; done; unset IFS`;

/** The script travels as a package, because Ray shows a job's command and variables to anyone who lists its jobs. */
async function submitScript(
  api: RayApi,
  id: string,
  script: string,
  packages: string[],
  resources: object,
): Promise<void> {
  const name = `${id}.sh`;
  const own = await api.ensurePackage(id.replaceAll('-', ''), () =>
    packer.run('zipScript', { name, text: `rm -f "$0"\n${script}` }),
  );
  const entrypoint = `${findInPackages(name)}; exec sh "$found"`;
  await api.submit({ submission_id: id, entrypoint, runtime_env: { py_modules: [own, ...packages] }, ...resources });
}

async function pastPending(
  api: RayApi,
  id: string,
  job: Job,
  whilePending: (found: RayJob) => void,
): Promise<RayJob | undefined> {
  for (let pause = 200; ; pause = Math.min(pause * 1.3, 5000)) {
    const found = await api.job(id);
    if (found?.status !== 'PENDING') return found;
    whilePending(found);
    await delay(pause, undefined, { signal: job.signal });
  }
}

/** A small job on the node that ran the run. */
async function* execute(job: Job, script: string): AsyncGenerator<Buffer> {
  const api = await RayApi.of(job);
  const node = (await api.job(job.name))?.driver_agent_http_address;
  const id = `${job.name}-${newId()}`;
  const encoded = `{ (\n${script}\n) | base64 | tr -d '\\n'; echo; } | fold -w 65536 | sed 's/^/@orx-out /'; echo @orx-end`;
  await submitScript(
    api,
    id,
    encoded,
    [],
    node ? { entrypoint_resources: { [`node:${new URL(node).hostname}`]: 0.001 } } : {},
  );
  const deadline = Date.now() + ERRAND_START_MS;
  try {
    await pastPending(api, id, job, () => {
      if (Date.now() > deadline)
        throw new Failure('failed', `The Ray node that ran ${job.run.id} is gone, and its files with it.`);
    });
    for await (const line of linesOf(api.output(id, 3_600_000))) {
      if (line === '@orx-end') return;
      if (line.startsWith('@orx-out ')) yield Buffer.from(line.slice('@orx-out '.length), 'base64');
    }
    const ended = await api.job(id);
    throw ended?.status === 'FAILED'
      ? new Failure('failed', `Ray: ${opening(ended.message ?? '', 200)}`)
      : unreachable(api.address, 'the connection dropped');
  } finally {
    await api.stop(id).catch(() => {});
  }
}

/** For a job that Ray ended, or forgot, before the relay had sent everything. */
async function salvage(job: Job): Promise<void> {
  const script = `cd ${quote(job.record.directory)} || exit\nsh "$PWD/job.sh" settle\n${relayScript([job], PACE)}`;
  await mirrorFrom(job, execute(job, script)).catch((error: unknown) => {
    if (!(error instanceof Failure) || error.kind !== 'failed') throw error;
  });
}

function causeOf(found?: RayJob): string | undefined {
  if (!found) return 'Ray no longer knows the job, as after a restart of its head';
  if (found.status === 'STOPPED') return 'it was stopped in Ray, outside orx';
  if (found.status !== 'FAILED') return undefined;
  const said = opening(found.message?.split(AFTER_THE_CAUSE)[0]?.replace(ACTOR_PARTICULARS, '') ?? '', 320);
  // For a plain crash Ray lists memory among its guesses, so only its monitor's own words count.
  return `${said.includes('low on memory') ? 'out of memory: ' : ''}Ray: ${said}`;
}

export const ray: Backend = {
  host: { means: 'the address of its dashboard, such as http://head:8265', pattern: RAY_ADDRESS },
  settings: ['directory', 'secrets', 'slots', 'flavor'],
  access: ['RAY_AUTH_TOKEN_PATH'],
  keys: ['RAY_AUTH_TOKEN'],
  needsFullDirectory: true,

  validate: ({ flavor }) => checkUntimedFlavor(flavor),

  vet: async (paths, project, commit) => checkSize(await snapshotArchive(paths, project, commit)),

  async connect(site) {
    const api = await RayApi.of(site);
    await api.check();
    return { host: api.address, root: `${site.settings.directory ?? '/tmp/orx-tui'}/runs` };
  },

  async submit(job) {
    const api = await RayApi.of(job);
    if (await api.job(job.name)) return job.name;
    const archive = await checkSize(await job.snapshot());
    const snapshot = await api.ensurePackage(job.run.commit, () => packer.run('zipSnapshot', archive));
    const script = `${findInPackages('source.tar')}
(umask 077 && mkdir -p ${quote(job.record.directory)})
${inRunDirectory(job)}
ln -sf "$found" source.tar
${writeOnce('job.sh', job.wrapper({ snapshot: 'source.tar' }))}
{ (${exportsOf(job.secrets())}\nORX_PROCESS_OWNER=wrapper-${job.run.id} exec sh "$PWD/job.sh" run); sh "$PWD/job.sh" attend; } &
(\n${relayScript([job], PACE)}\n)
read -r code <exit; exit "\${code:-1}"`;
    const { gpus, gpuType, cpus, memoryMiB } = parseFlavor(job.settings.flavor, job.run.target.flavor);
    await submitScript(api, job.name, script, [snapshot], {
      entrypoint_num_gpus: gpus,
      entrypoint_num_cpus: cpus,
      entrypoint_memory: memoryMiB && memoryMiB * 2 ** 20,
      entrypoint_resources: gpuType && { [`accelerator_type:${gpuType.toUpperCase()}`]: 0.001 },
    });
    return job.name;
  },

  async observe(job) {
    const api = await RayApi.of(job);
    const started = await pastPending(api, job.name, job, ({ message }) => {
      job.waitsFor = `waits in Ray: ${opening(message ?? 'pending', 200)}`;
      job.report();
    });
    job.waitsFor = undefined;
    if (started && (await mirrorFrom(job, api.output(job.name)))) return undefined;
    const found = await api.job(job.name);
    if (found && !hasEnded(found)) throw unreachable(api.address, 'the connection dropped');
    await salvage(job);
    return causeOf(found);
  },

  async cancel(job) {
    const api = await RayApi.of(job);
    const found = await api.job(job.name);
    if (!found) return job.record.id !== undefined;
    if (found.status === 'PENDING') {
      await api.stop(job.name);
      return false;
    }
    // Ray's own stop would kill the wrapper before it has listed the files.
    if (!hasEnded(found)) await textOf(execute(job, `${inRunDirectory(job)}\ntrue >cancel; sh "$PWD/job.sh" cancel`));
    return true;
  },

  execute,
};
