/** Writes the script that executes a run, and reads what it recorded. `shell/wrapper.sh` describes the files. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shlex';
import type { Run } from '../../store/runs.ts';
import type { TargetSettings } from '../../store/targets.ts';
import { packagedFile } from '../platform/installation.ts';

export type WrapperOptions = {
  /** The tar file, from the run's directory. */
  snapshot: string;
  /** Paths in the snapshot, and what each points to. */
  links?: Record<string, string>;
  /** Set-up lines such as `module load` need the functions that a login shell defines. */
  setsUpInLoginShell?: boolean;
};

export const shellSource = (name: 'wrapper' | 'relay'): string =>
  readFileSync(packagedFile(`source/runs/shell/${name}.sh`), 'utf8');

/** People write commands for bash, but a container may have only sh. Under sshd, bash would read .bashrc again and undo the set-up. */
const IN_BEST_SHELL = 'if command -v bash >/dev/null; then exec bash --norc -c "$0"; else exec sh -c "$0"; fi';
/** Otherwise `python train.py | tee log` would succeed when training is killed. An old sh lacks the option. */
const FAIL_WITH_ANY_STAGE = 'command set -o pipefail 2>/dev/null; ';

function commandScript({ command, repeat }: Run, { setup = [], wrap = '' }: TargetSettings): string {
  const checked = (line: string): string =>
    `eval ${quote(line)} || { code=$?; printf 'setup-failed\\n' >>"$ORX_RUN_DIR/../state"; exit $code; }`;
  return [
    'exec >>"$ORX_RUN_DIR/../output" 2>&1',
    'cd "$ORX_RUN_DIR" || exit',
    `export ORX_REPEAT=${repeat} PYTHONUNBUFFERED=1`,
    ...setup.map(checked),
    `${wrap} /bin/sh -c ${quote(IN_BEST_SHELL)} ${quote(FAIL_WITH_ANY_STAGE + command)}`,
  ].join('\n');
}

export function wrapperScript(run: Run, settings: TargetSettings, options: WrapperOptions): string {
  const links = Object.entries(options.links ?? {}).map(([path, to]) => `link ${quote(to)} ${quote(`work/${path}`)}`);
  return [
    '#!/bin/sh',
    `id=${run.id}`,
    `snapshot=${quote(options.snapshot)}`,
    `script=${quote(commandScript(run, settings))}`,
    `timeout=${run.timeoutSeconds ?? ''}`,
    `login=${options.setsUpInLoginShell && settings.setup?.length ? '-l' : ''}`,
    `link_paths() { ${[...links, 'true'].join('; ')}; }`,
    shellSource('wrapper'),
  ].join('\n');
}

/** What the wrapper has recorded of its latest attempt. Times are by the clock of the host that ran it. */
export type WrapperState = {
  attempts: number;
  device: string | null;
  startedAt?: number;
  endedAt?: number;
  exitCode?: number;
  has(fact: 'stopped' | 'timed-out' | 'unprepared' | 'setup-failed' | 'leftovers'): boolean;
};

function describeDevice(gpus: string[], cpu?: string): string | null {
  const counted = [...new Set(gpus)].map((name) => {
    const count = gpus.filter((other) => other === name).length;
    return count > 1 ? `${count}x ${name}` : name;
  });
  return counted.join(', ') || cpu || null;
}

export function readWrapperState(directory: string): WrapperState {
  const attempts = readFileSync(join(directory, 'state'), 'utf8').split(/^attempt\n/m);
  const lines = (attempts.at(-1) ?? '').split('\n').slice(0, -1);
  const values = (name: string): string[] =>
    lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length).trim());
  const numberOf = (name: string, scale: number): number | undefined =>
    values(name).map((value) => Math.round(Number.parseFloat(value) * scale))[0];
  return {
    attempts: attempts.length - 1,
    device: describeDevice(values('gpu'), values('cpu')[0]),
    startedAt: numberOf('started', 1000),
    endedAt: numberOf('ended', 1000),
    exitCode: numberOf('code', 1),
    has: (fact) => lines.includes(fact),
  };
}
