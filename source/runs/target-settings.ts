/** Storing what the person says about a target, and checking that it can be reached. */
import type { Db } from '../../store/database.ts';
import { allTargets, type Target, type TargetSettings, targetId, targets } from '../../store/targets.ts';
import { explain, Failure } from '../platform/failure.ts';
import type { Environment } from '../platform/paths.ts';
import { writeSetting } from '../supervisor/settings.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { backendNamed } from './backends/registry.ts';
import { parseFlavor } from './flavor.ts';
import { checkHost } from './targets.ts';

const OF_EVERY_BACKEND: (keyof TargetSettings)[] = ['setup', 'wrap', 'notes'];

/** The flag of a setting. One that may be repeated is named in the singular. */
export const flagOf = (setting: string): string => `--${{ secrets: 'secret', options: 'option' }[setting] ?? setting}`;

function checkSettings(backend: string, settings: TargetSettings): void {
  const { settings: taken, needsFullDirectory } = backendNamed(backend);
  const refuse = (message: string): never => {
    throw new Failure('usage', message);
  };
  const known = [...OF_EVERY_BACKEND, ...taken];
  for (const name of Object.keys(settings) as (keyof TargetSettings)[])
    if (!known.includes(name))
      refuse(`The ${backend} backend takes no ${flagOf(name)}. It takes ${known.map(flagOf).join(', ')}.`);
  const { secrets = [], options = [], directory, flavor, poll } = settings;
  if (secrets.some((name) => !/^[A-Za-z_]\w*$/.test(name)))
    refuse(
      "--secret takes a variable's name, such as HF_TOKEN, and never its value. The value comes from the shell that launches.",
    );
  const loose = options.find((option) => !/^(--[\w-]+(=.*)?|-\w\S*)$/s.test(option));
  if (loose) refuse(`--option takes one option of sbatch as one word, such as --option=--qos=high, not "${loose}".`);
  if (needsFullDirectory && directory && !directory.startsWith('/'))
    refuse(`The ${backend} backend needs --directory as a full path.`);
  if (poll !== undefined && poll < 1) refuse('--poll takes at least 1 second.');
  parseFlavor(flavor);
}

const isEmpty = (value: unknown): boolean => !value || (Array.isArray(value) && value.length === 0);

/** A setting that `change` leaves undefined stays, and an empty one is removed. */
export function saveTarget(db: Db, backend: string, host: string, change: TargetSettings, isDefault: boolean): Target {
  checkHost(backend, host);
  const id = targetId(backend, host);
  const stored = targets.get(db, id);
  const merged = {
    ...stored?.settings,
    ...Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined)),
  };
  const settings = Object.fromEntries(Object.entries(merged).filter(([, value]) => !isEmpty(value)));
  checkSettings(backend, settings);
  return db.transaction(() => {
    if (isDefault) {
      writeSetting(db, 'backend', backend);
      for (const other of allTargets(db))
        if (other.backend === backend) targets.update(db, other.id, { isDefault: false });
    }
    return targets.put(db, { id, backend, host, settings, isDefault: isDefault || stored?.isDefault === true });
  });
}

export type TargetCheck = {
  backend: string;
  host: string;
  status: 'ok' | 'unreachable' | 'needs-login' | 'fault';
  detail: string;
};

const CHECK_PATIENCE_MS = 30_000;

export async function checkTarget(
  workspace: Workspace,
  { backend, host, settings }: Target,
  env: Environment,
): Promise<TargetCheck> {
  const signal = AbortSignal.timeout(CHECK_PATIENCE_MS);
  try {
    const { root } = await backendNamed(backend).connect({ workspace, host, settings, env, signal });
    const unset = (settings.secrets ?? []).filter((name) => env[name] === undefined);
    if (unset.length > 0)
      throw new Failure('failed', `It passes ${unset.join(', ')}, which this shell does not have. Export it.`);
    return { backend, host, status: 'ok', detail: `runs go to ${root}` };
  } catch (error) {
    if (signal.aborted) return { backend, host, status: 'unreachable', detail: 'no answer' };
    const kind = error instanceof Failure ? error.kind : 'failed';
    const status = kind === 'unreachable' ? kind : kind === 'needsPerson' ? 'needs-login' : 'fault';
    return { backend, host, status, detail: explain(error).replace(/^(unreachable|needs a login): /, '') };
  }
}
