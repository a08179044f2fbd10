/** Git hooks that keep frozen branches still in sessions' worktrees. They read files rather than call orx, so they work in a sandbox. */

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quote } from 'shlex';
import { type Experiment, experimentsOf } from '../../store/experiments.ts';
import type { Project } from '../../store/projects.ts';
import { sessionIdsOf } from '../../store/sessions.ts';
import { askGit } from '../platform/git.ts';
import { ID_LENGTH } from '../platform/ids.ts';
import type { Paths } from '../platform/paths.ts';
import { inTurn } from '../platform/queues.ts';
import { gitDirectoriesOf } from '../projects/location.ts';
import type { Workspace } from '../supervisor/workspace.ts';

/** Every hook that a worktree can fire, since taking over `core.hooksPath` would otherwise switch the user's own off. */
const HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
  post-commit pre-rebase post-checkout post-merge pre-push reference-transaction pre-auto-gc post-rewrite
  sendemail-validate post-index-change`.split(/\s+/);

const guardDirectory = (paths: Paths, projectId: string): string => join(paths.data, 'guards', projectId);

const hookScript = (directory: string): string => `#!/bin/sh
# Written by orx. Keeps frozen experiments as they are, then runs the repository's own hook.
guard=${quote(directory)}
hook=\${0##*/}

is_frozen() {
  slug=\${1#refs/heads/orx/}
  [ "$slug" != "$1" ] && [ -f "$guard/frozen/$slug" ] && read -r commit <"$guard/frozen/$slug"
}

refuse() {
  echo "orx: $slug is frozen, because a run has answered it, so its branch cannot change." >&2
  echo "Create a child instead: orx create-experiment --parent $slug --title \\"What it tries\\"" >&2
  echo "Then git switch to the child's branch, which takes your edits along, and commit there." >&2
  exit 1
}

# git gc deletes a branch's own file once it is packed. Unlike a real deletion, that does not lock the packed refs.
is_being_packed() {
  packed=$(git rev-parse --git-path packed-refs)
  case $new in *[!0]*) return 1 ;; esac
  [ ! -e "$packed.lock" ] && grep -qsxF "$commit $ref" "$packed"
}

case $hook in
  pre-commit) is_frozen "$(git symbolic-ref -q HEAD)" && refuse ;;
  pre-rebase) is_frozen "$(git rev-parse --symbolic-full-name "\${2:-HEAD}")" && refuse ;;
  reference-transaction)
    updates=
    while read -r old new ref; do
      updates="$updates$old $new $ref
"
      if [ "$1" = prepared ] && is_frozen "$ref" && [ "$new" != "$commit" ]; then is_being_packed || refuse; fi
    done
    ;;
esac

own=$(git config --type=path --get-all core.hooksPath | {
  while IFS= read -r path; do [ "$path" = "$guard/hooks" ] || last=$path; done
  printf %s "$last"
})
own=\${own:-$(git rev-parse --git-common-dir)/hooks}/$hook
[ -x "$own" ] || exit 0
[ "$hook" = reference-transaction ] || exec "$own" "$@"
printf %s "$updates" | "$own" "$@"
`;

function replaceFile(file: string, text: string, mode = 0o644): void {
  if (existsSync(file) && readFileSync(file, 'utf8') === text) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, text, { mode });
  renameSync(`${file}.new`, file);
}

/** From now on the hooks hold the node's branch at this commit. */
export const guardBranch = (paths: Paths, { projectId, slug }: Experiment, commit: string): void =>
  replaceFile(join(guardDirectory(paths, projectId), 'frozen', slug), `${commit}\n`);

const configValue = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** The repository's config gains one `include`, which applies the hooks to sessions' worktrees and to no other checkout. */
export function installGuard({ db, paths }: Workspace, project: Project): Promise<void> {
  const directory = guardDirectory(paths, project.id);
  return inTurn(project.path, async () => {
    if (!existsSync(join(directory, 'frozen')))
      for (const node of experimentsOf(db, project.id)) if (node.frozen) guardBranch(paths, node, node.commit);
    for (const hook of HOOKS) replaceFile(join(directory, 'hooks', hook), hookScript(directory), 0o755);
    replaceFile(join(directory, 'hooks.config'), `[core]\n\thooksPath = ${configValue(join(directory, 'hooks'))}\n`);
    const { common } = gitDirectoriesOf(project.path);
    const ids = new Set(sessionIdsOf(db, project.id));
    // git names a worktree after its folder, with a number added if that name is taken.
    const conditions = readdirSync(join(common, 'worktrees'))
      .filter((name) => ids.has(name.slice(0, ID_LENGTH)))
      .map((name) => `[includeIf "gitdir:worktrees/${name}"]\n\tpath = hooks.config\n`);
    const sessionsConfig = join(directory, 'sessions.config');
    replaceFile(sessionsConfig, conditions.join(''));

    // The last hooksPath wins, so the include goes at the end, and again if one has been set after it.
    const included = `[include]\n\tpath = ${configValue(sessionsConfig)}\n`;
    const config = join(common, 'config');
    const listing = (await askGit(project.path, ['config', '--local', '--list'])) ?? '';
    const at = listing.lastIndexOf(`include.path=${sessionsConfig}`);
    if (at < 0 || /^core\.hookspath=/m.test(listing.slice(at))) writeFileSync(config, `\n${included}`, { flag: 'a' });
  });
}
