// Runs the manual's shell examples as they are written.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { createLab } from '../runs/launching.ts';
import { orxProgram, repositoryRoot, type World } from '../support/world.ts';

/** An example that matches one of these runs in the suite that has the thing. `npm test` runs all the others. */
const NEEDS = {
  checkout: /^(\w+=\w+ )*npm /,
  agents: /--harness codex|install-skills|--permission-mode/,
  ssh: /compute (set ssh|login)/,
  slurm: /compute set slurm/,
  ray: /compute set ray/,
  k8s: /compute set k8s/,
};

export const pages = readdirSync(join(repositoryRoot, 'docs')).filter((name) => name.endsWith('.md'));

export function examplesIn(page: string, need?: keyof typeof NEEDS) {
  const blocks = readFileSync(join(repositoryRoot, 'docs', page), 'utf8').matchAll(/^```sh\n([\s\S]*?)^```/gm);
  return [...blocks]
    .map(([, script]) => script)
    .filter((script) => Object.keys(NEEDS).find((name) => NEEDS[name].test(script)) === need);
}

/** `values` stand for placeholders such as RUN. Returns the output, the commands that failed and the last folder. */
export async function tryExample(world: World, script: string, { cwd = world.project, values = {}, env = {} } = {}) {
  if (!existsSync(join(world.bin, 'orx'))) symlinkSync(orxProgram, join(world.bin, 'orx'));
  const filled = script.replace(/\b[A-Z]{2,}\b/g, (word) => values[word] ?? word);
  const child = spawn('bash', ['-c', `exec 2>&1; trap 'echo "$BASH_COMMAND" >&3' ERR\n${filled}\npwd >&3`], {
    cwd,
    env: { ...world.env, ...env },
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
  });
  const [output, notes] = await Promise.all([text(child.stdout), text(child.stdio[3] as never), once(child, 'exit')]);
  const failed = notes.trimEnd().split('\n');
  return { output, cwd: failed.pop(), failed };
}

export async function runExample(world: World, script: string, options?: Parameters<typeof tryExample>[2]) {
  const { output, failed } = await tryExample(world, script, options);
  expect(failed, output).toEqual([]);
  return output;
}

/** A project like the one that the manual speaks of. */
export const PROJECT = {
  '.gitignore': '__pycache__\ndata\n',
  'config.py': 'LR = 0.5\n',
  'train.py':
    'from config import LR\nfor step in range(5):\n    print(f"step {step} val_loss: {LR + 1 / (step + 1):.3f}")\n',
};

export async function expectRunsDone(world: World, count: number) {
  await expect.poll(async () => (await world.json(['runs'])).filter(({ endedAt }) => !endedAt)).toEqual([]);
  expect((await world.json(['runs'])).map(({ status, reason }) => [status, reason])).toEqual(
    Array(count).fill(['done', null]),
  );
}

/** For the examples that launch on a cluster, whose image may have no Python. */
export async function withShellBaseline(files = {}) {
  const lab = await createLab({ 'job.sh': 'echo "val_loss: 0.5"', ...files });
  await lab.world.ok(['create-experiment', '--title', 'baseline']);
  return lab.world;
}
