import { projects } from '../../store/projects.ts';
import type { Session } from '../../store/sessions.ts';
import type { Feature, Workspace } from '../supervisor/workspace.ts';
import { installGuard } from './guard.ts';
import { linkInto } from './links.ts';

/** Gives each session's worktree the freeze hooks and the linked paths. */
export class WorktreeFittings implements Feature {
  constructor(private readonly workspace: Workspace) {}

  async prepareSession({ projectId, baseCommit, worktree }: Session): Promise<void> {
    if (!baseCommit) return;
    const project = projects.require(this.workspace.db, projectId);
    await installGuard(this.workspace, project);
    await linkInto(project, worktree);
  }
}
