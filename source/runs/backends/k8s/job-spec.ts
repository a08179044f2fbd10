/** The Job that holds a run. Its container only waits: orx uploads the snapshot and starts the wrapper in it. */

import { posix } from 'node:path';
import { quote } from 'shlex';
import type { Project } from '../../../../store/projects.ts';
import { Failure, messageOf } from '../../../platform/failure.ts';
import { askGit } from '../../../platform/git.ts';
import { short } from '../../../text/phrases.ts';
import { opening } from '../../../text/printable.ts';
import { parseFlavor } from '../../flavor.ts';
import type { Job } from '../../job.ts';

type Amounts = Record<string, string | number | undefined>;
type Container = { name?: string; image?: string; resources?: { limits?: Amounts; requests?: Amounts } };
type Metadata = { namespace?: string; labels?: object; annotations?: object };
type Pod = { containers: Container[]; nodeSelector?: object };

export type JobSpec = {
  apiVersion?: string;
  kind: 'Job';
  metadata?: Metadata;
  spec: { template: { metadata?: Metadata; spec: Pod } };
};

/** How long a pod waits for orx to start the run, and again to collect it. */
const WAIT_SECONDS = 24 * 3600;
const KEPT_SECONDS = 7 * 24 * 3600;

export async function committedSpec(project: Project, commit: string, path: string): Promise<JobSpec> {
  const text = await askGit(project.path, ['cat-file', 'blob', `${commit}:${posix.normalize(path)}`]);
  if (text === null)
    throw new Failure(
      'usage',
      `Commit ${short(commit)} has no file ${path}. Commit the manifest, and give its path from the top of the repository.`,
    );
  const { parseAllDocuments } = (await import('yaml')).default;
  const documents = parseAllDocuments(text, { version: '1.1' });
  const [fault] = documents.flatMap(({ errors }) => errors);
  if (fault) throw new Failure('usage', `${path} is not valid YAML: ${opening(messageOf(fault), 200)}`);
  const [spec, ...others] = documents.map((document) => document.toJS()).filter(Boolean);
  if (others.length > 0 || spec?.kind !== 'Job' || !spec.spec?.template?.spec?.containers?.[0])
    throw new Failure('usage', `${path} must hold exactly one Job, with at least one container.`);
  if (spec.spec.parallelism > 1 || spec.spec.completions > 1)
    throw new Failure('usage', `${path} asks for several pods, and a run has one. Remove parallelism and completions.`);
  return spec;
}

/** The relay also writes to the container's output, which is all that can be read of a pod that has ended. */
const keeperScript = (directory: string): string => `trap 'exit 143' TERM
mkdir -p ${quote(directory)} && cd ${quote(directory)} || exit
waited=0
until [ -s claim ]; do [ $((waited += 1)) -lt ${WAIT_SECONDS} ] || exit 1; sleep 1; done
sh relay.sh & wait
sleep ${WAIT_SECONDS} & wait
read -r code <exit; exit "\${code:-1}"`;

/** `selectorFor` gives the node label of a type of GPU. */
export async function jobSpec(
  { project, run, name, settings, record }: Job,
  selectorFor: (gpuType: string) => Promise<object>,
): Promise<object> {
  const { image, manifest, flavor } = run.target;
  const base = manifest ? await committedSpec(project, run.commit, manifest) : undefined;
  const { metadata: podMetadata, spec: pod } = base?.spec.template ?? {};
  const [first = {}, ...others] = pod?.containers ?? [];
  const { gpus, gpuType, cpus, memoryMiB } = parseFlavor(settings.flavor, flavor);
  const memory = memoryMiB && { memory: `${memoryMiB}Mi` };
  const gpu = gpus && { 'nvidia.com/gpu': gpus };
  const { limits, requests } = first.resources ?? {};
  const container = {
    ...first,
    name: first.name ?? 'run',
    image: image ?? first.image,
    // Kubernetes reads `$$` as `$`, and `$(NAME)` as a variable of its own.
    command: ['sh', '-c', keeperScript(record.directory).replaceAll('$', () => '$$')],
    args: undefined,
    resources: {
      ...first.resources,
      limits: { ...limits, ...memory, ...gpu },
      requests: { ...requests, ...memory, ...gpu, ...(cpus && { cpu: cpus }) },
    },
  };
  const labels = { 'app.kubernetes.io/managed-by': 'orx' };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { ...base?.metadata, name, generateName: undefined, labels: { ...base?.metadata?.labels, ...labels } },
    spec: {
      ttlSecondsAfterFinished: KEPT_SECONDS,
      ...base?.spec,
      backoffLimit: 0,
      template: {
        metadata: {
          ...podMetadata,
          annotations: { ...podMetadata?.annotations, 'kubectl.kubernetes.io/default-container': container.name },
        },
        spec: {
          ...pod,
          restartPolicy: 'Never',
          containers: [container, ...others],
          nodeSelector: { ...pod?.nodeSelector, ...(gpuType && (await selectorFor(gpuType))) },
        },
      },
    },
  };
}
