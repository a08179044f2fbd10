import { randomBytes } from 'node:crypto';
import type { Project } from '../../store/projects.ts';
import { type Session, sessions } from '../../store/sessions.ts';
import type { Harness } from '../harnesses/harness.ts';
import { defaultHarness, harnessNamed, programOf } from '../harnesses/registry.ts';
import { Failure } from '../platform/failure.ts';
import { resolveCommit, uncommittedFiles } from '../platform/git.ts';
import { newId } from '../platform/ids.ts';
import type { Environment } from '../platform/paths.ts';
import { checkoutOfCaller, isRepository } from '../projects/location.ts';
import { Environments } from '../supervisor/environments.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { short, someOf, suggestion } from '../text/phrases.ts';
import { worktreeDirectory } from './directories.ts';
import { post } from './inbox.ts';

export type SessionOptions = {
  model?: string | null;
  effort?: string | null;
  serviceTier?: string | null;
  permissionMode?: string | null;
  title?: string;
  /** null is no limit. */
  allowance?: number | null;
  headless?: boolean;
};

export type SessionPlan = SessionOptions & {
  project: Project;
  harness: Harness;
  baseCommit: string | null;
  omission?: string;
  parentId?: string;
};

export function parseAllowance(typed: string): number | null {
  if (typed === 'all') return null;
  if (/^\d{1,9}$/.test(typed)) return Number(typed);
  throw new Failure('usage', `A run allowance is a whole number or "all", not "${typed}".`);
}

function checkPermissionMode({ harness, permissionMode }: SessionPlan): void {
  const modes = harness.permissionModes?.all;
  if (!permissionMode || !modes || modes.includes(permissionMode)) return;
  throw new Failure(
    'usage',
    `${harness.label} has no permission mode "${permissionMode}".${suggestion(permissionMode, modes)} It has ${modes.join(', ')}.`,
  );
}

/** Only writes the record, so that it can join a transaction. The worktree and process come with the first start. */
export function recordSession({ db, paths }: Workspace, plan: SessionPlan): Session {
  checkPermissionMode(plan);
  const id = newId();
  const hasTitle = Boolean(plan.title?.trim());
  return sessions.insert(db, {
    id,
    projectId: plan.project.id,
    parentId: plan.parentId ?? null,
    isHelper: plan.parentId !== undefined,
    token: randomBytes(24).toString('base64url'),
    title: hasTitle ? String(plan.title) : plan.harness.name,
    hasTitle,
    harness: plan.harness.name,
    model: plan.model ?? null,
    effort: plan.effort ?? null,
    serviceTier: plan.serviceTier ?? null,
    permissionMode: plan.permissionMode ?? null,
    headless: plan.headless ?? false,
    allowance: plan.allowance === undefined ? 0 : plan.allowance,
    worktree: plan.baseCommit ? worktreeDirectory(paths, plan.project.id, id) : plan.project.path,
    baseCommit: plan.baseCommit,
    omission: plan.omission ?? null,
    state: 'sleeping',
    detail: null,
    pid: null,
    conversationId: null,
    held: false,
    unseen: false,
    turn: 0,
    phase: 'closed',
    personMessages: 0,
    outcome: null,
    reply: null,
    problem: null,
    retryingSince: null,
    startedAt: null,
    createdAt: Date.now(),
  });
}

/** Where a new worktree would start, and what it would leave out. A plain folder or an empty repository has no commit. */
export async function startingPoint(checkout: string): Promise<{ commit: string | null; omission?: string }> {
  if (!isRepository(checkout)) return { commit: null };
  const [commit, files] = await Promise.all([resolveCommit(checkout, 'HEAD'), uncommittedFiles(checkout)]);
  if (!commit || files.length === 0) return { commit };
  return {
    commit,
    omission: `starts at commit ${short(commit)}, without the uncommitted changes to ${someOf(files)} in ${checkout}`,
  };
}

export type SessionRequest = SessionOptions & {
  project: Project;
  harness?: string;
  prompt?: string;
  cwd: string;
  env: Environment;
  note(text: string): void;
};

/** A session for the person, with its prompt in its inbox. */
export async function createSession(workspace: Workspace, request: SessionRequest): Promise<Session> {
  const { db } = workspace;
  const { project, env, prompt } = request;
  const harness = request.harness ? harnessNamed(db, request.harness) : defaultHarness(db, env);
  programOf(harness, env, project.path);
  const { commit, omission } = await startingPoint(checkoutOfCaller(project.path, request.cwd));
  const session = db.transaction(() => {
    const recorded = recordSession(workspace, { ...request, harness, baseCommit: commit, omission });
    workspace.use(Environments).remember(recorded.id, env);
    if (prompt) post(workspace, recorded.id, { kind: 'person', text: prompt });
    return recorded;
  });
  if (omission) request.note(`The session's worktree ${omission}.`);
  return session;
}
