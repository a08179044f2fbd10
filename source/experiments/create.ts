import { type Experiment, experiments, experimentWithSlug, hasFrozen, rootsOf } from '../../store/experiments.ts';
import type { Project } from '../../store/projects.ts';
import { Failure } from '../platform/failure.ts';
import { git, resolveCommit, uncommittedFiles } from '../platform/git.ts';
import { newId } from '../platform/ids.ts';
import { inTurn } from '../platform/queues.ts';
import { isRepository } from '../projects/location.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { short, someOf } from '../text/phrases.ts';
import { plainLetters } from '../text/plain-letters.ts';
import { currentCommit } from './branches.ts';

export type ExperimentRequest = {
  title: string;
  description?: string;
  parent?: Experiment;
  isBaseline: boolean;
  checkout: string;
  note(text: string): void;
};

type Node = Pick<Experiment, 'title' | 'description' | 'parentId' | 'commit' | 'baseCommit'>;

const slugOf = (title: string): string =>
  plainLetters(title)
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 40)
    .replace(/^-|-$/g, '') || 'experiment';

export function addNode({ db }: Workspace, project: Project, node: Node): Promise<Experiment> {
  return inTurn(project.path, async () => {
    const listing = await git(project.path, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/orx']);
    const branches = listing.toLowerCase().split('\n');
    if (branches.includes('orx'))
      throw new Failure(
        'failed',
        'Experiments get branches named orx/…, which git forbids beside your branch "orx". Rename it: git branch -m orx NEW-NAME',
      );
    const taken = new Set(branches.map((branch) => branch.split('/')[1]));
    const stem = slugOf(node.title);
    let slug = stem;
    for (let copy = 2; taken.has(slug) || experimentWithSlug(db, project.id, slug); copy++) slug = `${stem}-${copy}`;
    await git(project.path, ['branch', '--no-track', `orx/${slug}`, node.commit]);
    return experiments.insert(db, {
      ...node,
      id: newId(),
      projectId: project.id,
      slug,
      branch: `orx/${slug}`,
      frozen: false,
      movedTo: null,
      protectedChanges: [],
      tally: { metric: null, runCount: 0, unanswered: 0, latest: null, measurements: [] },
      createdAt: Date.now(),
    });
  });
}

function defaultParent({ db }: Workspace, project: Project): Experiment | undefined {
  if (!hasFrozen(db, project.id, 'children')) return rootsOf(db, project.id)[0];
  throw new Failure(
    'usage',
    'The tree has results below its root, so name the node to build on with --parent EXP, or pass --baseline. `orx exp compare` shows the best one.',
  );
}

async function baselineCommit({ checkout, note }: ExperimentRequest): Promise<string> {
  const [commit, omitted] = await Promise.all([resolveCommit(checkout, 'HEAD'), uncommittedFiles(checkout)]);
  if (!commit)
    throw new Failure('failed', 'An experiment starts from a commit, and there is none yet. Commit your code first.');
  if (omitted.length > 0)
    note(`It starts at commit ${short(commit)}, without the uncommitted changes to ${someOf(omitted)}.`);
  return commit;
}

export async function createExperiment(
  workspace: Workspace,
  project: Project,
  request: ExperimentRequest,
): Promise<Experiment> {
  if (!isRepository(project.path))
    throw new Failure(
      'failed',
      `Experiments need git, and ${project.path} is not a repository. Run \`git init\` there and commit your code.`,
    );
  // Of several first experiments that are created together, only one is the baseline.
  return inTurn(project.id, async () => {
    const parent = request.isBaseline ? undefined : (request.parent ?? defaultParent(workspace, project));
    const commit = await (parent ? currentCommit(workspace, project, parent, request.note) : baselineCommit(request));
    const { title, description = '' } = request;
    return addNode(workspace, project, {
      title,
      description,
      parentId: parent?.id ?? null,
      commit,
      baseCommit: commit,
    });
  });
}
