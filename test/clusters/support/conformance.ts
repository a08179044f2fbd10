// The scenarios that every backend must pass alike.
import { spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { createLab, type Lab } from '../../runs/launching.ts';

export type Place = {
  /** The arguments of `compute set`, and of later changes to the same target. */
  target: string[];
  /** Absent on this machine, where the only connection is the supervisor itself. */
  link?: { cut(): void; mend(): void; sent: number };
  /** A folder that both the test and its runs see under one name. */
  shared?: string;
  /** How many jobs the backend holds for a run. */
  jobsOf?(runId: string): Promise<number> | number;
  /** True where each run is a new host, whose files are fetched when it ends. */
  isThrowaway?: boolean;
};

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function commandLines() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
      } catch {
        return '';
      }
    });
}

export function gateIn(folder: string) {
  const file = join(folder, `gate-${randomBytes(4).toString('hex')}`);
  return { file, wait: `until [ -e ${file} ]; do sleep 0.1; done`, open: () => writeFileSync(file, '') };
}

/** Returns the function that sets up a lab whose runs go to the backend. */
export function conformsAs(backend: string, prepare: (lab: Lab) => Promise<Place>) {
  async function setUp(files = {}) {
    const lab = await createLab(files);
    const place = await prepare(lab);
    await lab.world.ok(['compute', 'set', ...place.target, '--default']);
    return { lab, world: lab.world, shared: lab.world.home, ...place };
  }
  const isRemote = backend !== 'local';

  test('success: the snapshot runs as committed, and its binary output and files come back whole', async () => {
    const noise = randomBytes(1_500_000);
    const { lab, world, link, isThrowaway } = await setUp({ noise, 'bin/tool': '#!/bin/sh\necho tool ran\n' });
    await world.ok(['project', 'edit', '--run-command', `sh job.sh 'a "b" $c \\n'`]);
    symlinkSync('bin/tool', join(world.project, 'shortcut'));
    const run = await lab.launch(`[ ! -e out ] || exit 9
./shortcut; printf '%s\\n' "$1"; echo "repeat $ORX_REPEAT" >/dev/stderr; cat noise
mkdir out; cp noise 'out/model 1.bin'; : >out/empty; echo 0.5 >score`);
    expect(await lab.ended(run)).toMatchObject({
      status: 'done',
      reason: null,
      exitCode: 0,
      backend,
      device: expect.any(String),
    });
    const logOf = (repeat) => Buffer.concat([Buffer.from(`tool ran\na "b" $c \\n\nrepeat ${repeat}\n`), noise]);
    expect(sha256(readFileSync(run.logPath))).toBe(sha256(logOf(0)));

    const files = {
      '../log': logOf(0),
      'out/empty': Buffer.alloc(0),
      'out/model 1.bin': noise,
      score: Buffer.from('0.5\n'),
    };
    expect((await world.json(['manifest', run.id, '--verify'])).files).toEqual(
      Object.entries(files).map(([path, bytes]) => ({ path, bytes: bytes.length, sha256: sha256(bytes) })),
    );
    const { directory } = await world.json(['fetch', run.id, 'out/']);
    expect(sha256(readFileSync(join(directory, 'out/model 1.bin')))).toBe(sha256(noise));
    expect(existsSync(join(directory, 'score'))).toBe(!isRemote || isThrowaway === true);

    const sent = link?.sent ?? 0;
    const again = await world.json(['exp', 'run', run.experimentId]);
    expect((await lab.ended(again)).status).toBe('done');
    expect(sha256(readFileSync(again.logPath))).toBe(sha256(logOf(1)));
    if (link && !isThrowaway) expect(link.sent - sent).toBeLessThan(noise.length / 2);

    const { baseDirectory } = (await world.json(['manifest', again.id])).run;
    if (!isThrowaway) {
      writeFileSync(join(baseDirectory, 'out/model 1.bin'), 'tampered');
      const fetched = await world.orx(['fetch', again.id, '--json']);
      expect(fetched.code).toBe(1);
      expect(JSON.parse(fetched.stdout)).toMatchObject({
        faults: [{ path: 'out/model 1.bin', fault: 'changed' }],
        files: { length: 2 },
      });
    }
    await world.ok(['prune', again.id, '--yes']);
    expect([baseDirectory, again.logPath].map(existsSync)).toEqual([false, true]);
  });

  test('failure: the exit code and log come back, after set-up lines, a wrapper and a secret', async () => {
    const { lab, world, target, shared } = await setUp();
    const secret = `it's ${randomBytes(8).toString('hex')}`;
    // The host has no `lab-python`: only the wrapper provides it, as a container would.
    world.write({ 'image/lab-python': `#!/bin/sh\necho "python $MODULE \${#HF_TOKEN}"\n` }, shared);
    const settings = ['--setup', 'export MODULE=cuda', '--wrap', `env PATH=${shared}/image:"$PATH"`];
    await world.ok(['compute', 'set', ...target, ...settings, ...(isRemote ? ['--secret', 'HF_TOKEN'] : [])]);
    const gate = gateIn(shared);
    const run = await lab.launch(`lab-python; ${gate.wait}; echo broken >&2; exit 3`, [], {
      env: { HF_TOKEN: secret },
    });
    await lab.printed(run, 'python');
    expect(commandLines().filter((line) => line.includes(secret.slice(5)))).toEqual([]);
    gate.open();
    expect(await lab.ended(run)).toMatchObject({ status: 'failed', exitCode: 3 });
    expect(lab.log(run)).toBe('python cuda 21\nbroken\n');
    const { baseDirectory } = (await world.json(['manifest', run.id])).run;
    expect(spawnSync('grep', ['-rlsF', secret.slice(5), world.data, join(baseDirectory, '..')]).stdout.toString()).toBe(
      '',
    );
  });

  test('cancel and timeout end the whole process tree, and keep the log and files', async () => {
    const { lab, world } = await setUp();
    await world.ok(['config', 'set', 'local.slots', '2']);
    const nap = `sleep 9${Math.floor(Math.random() * 1e6)}`;
    const tree = `echo kept >partial; setsid ${nap} & (trap '' TERM; ${nap}) & echo planted; wait`;
    const [cancelled, late] = [await lab.launch(tree), await lab.launch(tree, ['--timeout', '2'])];
    await lab.printed(cancelled, 'planted');
    await world.ok(['exp', 'cancel', cancelled.experimentId]);
    expect((await lab.current(cancelled)).status).toBe('cancelled');
    expect(await lab.ended(late)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('time limit of 2s'),
    });
    for (const run of [cancelled, late]) {
      expect(lab.log(run)).toMatch(/^planted\n/);
      expect((await world.json(['manifest', run.id])).files.map(({ path }) => path)).toEqual(['../log', 'partial']);
    }
    await expect.poll(() => commandLines().filter((line) => line.includes(nap))).toEqual([]);
  });

  test('a dropped connection: the run is unreachable rather than failed, and its log goes on where it stopped', async () => {
    const { lab, world, link, shared } = await setUp();
    const gate = gateIn(shared);
    const run = await lab.launch(`seq 1 5000; ${gate.wait}; seq 5001 9000; touch ${gate.file}.passed`);
    await lab.printed(run, '\n5000\n');
    if (link) {
      link.cut();
      await lab.waitsFor(run, /^unreachable/);
    } else await world.ok(['down']);
    gate.open();
    await expect.poll(() => existsSync(`${gate.file}.passed`)).toBe(true);
    if (link) expect((await lab.current(run)).status).toBe('running');
    link?.mend();
    expect(await lab.ended(run)).toMatchObject({ status: 'done', reason: null });
    expect(lab.log(run)).toBe(Array.from({ length: 9000 }, (_, n) => `${n + 1}\n`).join(''));
  });

  test('a killed supervisor neither loses a job nor submits it twice, even before its id is recorded', async () => {
    const { lab, world, shared, jobsOf } = await setUp();
    const gate = gateIn(shared);
    const run = await lab.launch(`echo once >>${gate.file}.starts; echo first; ${gate.wait}; echo last`);
    await world.killSupervisor();
    await lab.printed(run, 'first');
    await world.cutPower();
    const store = new Sqlite(join(world.data, 'orx.db'));
    store.exec("UPDATE runs SET status = 'starting', startedAt = NULL, job = json_remove(job, '$.id')");
    store.close();
    await expect.poll(async () => (await lab.current(run)).status).toBe('running');
    if (jobsOf) expect(await jobsOf(run.id)).toBe(1);
    gate.open();
    expect((await lab.ended(run)).status).toBe('done');
    expect([lab.log(run), readFileSync(`${gate.file}.starts`, 'utf8')]).toEqual(['first\nlast\n', 'once\n']);
  });

  return setUp;
}
