import { readFileSync } from 'node:fs';
import { expect, onTestFailed } from 'vitest';
import { createWorld, type Options, type World } from '../support/world.ts';

/** A project whose baseline runs `job.sh`. The script of each run comes from a commit of its own. */
export async function createLab(files: Record<string, string | Buffer> = {}) {
  const world = createWorld({ 'job.sh': '', ...files });
  await world.ok(['project', 'edit', '--run-command', '. ./job.sh']);
  return new Lab(world);
}

export class Lab {
  private nodes = 0;

  constructor(readonly world: World) {}

  async launch(script: string, flags: string[] = [], options?: Options) {
    const { world } = this;
    world.commit({ 'job.sh': script });
    const node = await world.json(['create-experiment', '--title', `node ${++this.nodes}`, '--baseline']);
    return world.json(['exp', 'run', node.id, ...flags], options);
  }

  async current(run: { id: string; experimentId: string }) {
    const all = await this.world.json(['runs', '--experiment', run.experimentId]);
    return all.find(({ id }) => id === run.id);
  }

  async ended(run: { id: string; experimentId: string }) {
    await this.world.ok(['exp', 'wait', run.experimentId, '--timeout', '200']);
    const ended = await this.current(run);
    onTestFailed(() => console.error(`Run ${ended.id} ended ${ended.status}: ${ended.reason}`));
    return ended;
  }

  log(run: { logPath: string }) {
    try {
      return readFileSync(run.logPath, 'utf8');
    } catch {
      return '';
    }
  }

  async printed(run: { id: string; experimentId: string; logPath: string }, text: string) {
    try {
      await expect.poll(() => this.log(run)).toContain(text);
    } catch (cause) {
      const { status, reason } = await this.current(run);
      throw new Error(`Run ${run.id} is ${status} (${reason}), and has not printed "${text}".`, { cause });
    }
  }

  waitsFor(run: { id: string; experimentId: string }, reason: RegExp) {
    return expect.poll(async () => (await this.current(run)).reason ?? '').toMatch(reason);
  }
}
