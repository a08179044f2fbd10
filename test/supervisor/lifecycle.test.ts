import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { openPaths } from '../../source/platform/paths.ts';
import { createWorld, type World } from '../support/world.ts';

async function exchange(world: World, line: string) {
  const socket = createConnection(openPaths(world.env).socket).on('error', () => {});
  socket.write(`${line}\n`);
  return Buffer.concat(await socket.toArray()).toString();
}

test('ten clients that start at once share one supervisor', async () => {
  const world = createWorld();
  const results = await Promise.all(Array.from({ length: 10 }, () => world.json(['project', 'view'])));
  expect(new Set(results.map(({ id }) => id)).size).toBe(1);
  expect(await world.json(['projects'])).toHaveLength(1);
});

test('status and down never start a supervisor, and help, version, skill and completion need none', async () => {
  const world = createWorld();
  expect(await world.json(['status'])).toMatchObject({ pid: null, dataDir: world.data });
  expect((await world.ok(['down'])).stdout).toContain('not running');
  expect((await world.ok(['--help'])).stdout).toContain('session new');
  expect((await world.ok(['session', 'new', '--help'])).stdout).toContain('--allow-runs');
  expect((await world.ok(['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect((await world.ok(['skill', 'overview'])).stdout).toContain('name: orx-overview');
  expect((await world.ok(['complete', '--', 'session', 'ar'])).stdout).toMatch(/^archive\t/);
  expect(await world.supervisorPid()).toBe(null);
});

test('a killed supervisor comes back by itself, and a stale or removed socket is replaced', async () => {
  const world = createWorld();
  const { socket } = openPaths(world.env);
  await world.ok(['config', 'set', 'local.slots', '3']);
  await world.killSupervisor();
  await world.cutPower();
  expect(existsSync(socket)).toBe(true);
  expect(await world.json(['config', 'get', 'local.slots'])).toBe(3);

  const pid = await world.supervisorPid();
  rmSync(socket);
  await expect.poll(() => world.supervisorPid()).toBe(pid);
});

test("an agent's command waits for a supervisor, exits 4, and starts none", async () => {
  const world = createWorld();
  expect(await world.orx(['runs'], { env: { ORX_TOKEN: 'token' } })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('does not answer'),
  });
  expect(await world.supervisorPid()).toBe(null);
});

test('a data directory that another host holds is refused until its lock lapses', async () => {
  const world = createWorld();
  const lock = join(world.data, 'host.lock');
  world.write({ 'host.lock': 'login-node-2\n' }, world.data);
  expect(await world.orx(['projects'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/login-node-2 holds.*ORX_DATA_DIR/),
  });
  expect(existsSync(join(world.data, 'orx.db'))).toBe(false);
  utimesSync(lock, 0, 0);
  await world.ok(['projects']);
  expect(() => new Sqlite(join(world.data, 'orx.db'), { timeout: 0 }).pragma('user_version')).toThrow(/locked/);
});

test('a store from a newer version, or a damaged one, is refused and left as it is', async () => {
  const world = createWorld();
  const file = join(world.data, 'orx.db');
  await world.ok(['projects']);
  await world.ok(['down']);
  const sqlite = new Sqlite(file);
  sqlite.pragma('user_version = 999');
  sqlite.close();
  const before = readFileSync(file);
  expect(await world.orx(['projects'])).toMatchObject({ code: 1, stderr: expect.stringContaining('newer orx') });
  expect(readFileSync(file).equals(before)).toBe(true);

  writeFileSync(file, 'not a database, but long enough to have a header. '.repeat(10));
  expect(await world.orx(['projects'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/orx\.db is damaged/) });
});

test('a deleted data directory is given up, and the next command starts afresh', async () => {
  const world = createWorld();
  await world.ok(['project', 'view']);
  rmSync(world.data, { recursive: true });
  expect(await world.orx(['projects'])).toMatchObject({ code: 1, stderr: expect.stringContaining('was deleted') });
  await expect.poll(async () => (await world.orx(['projects', '--json'])).stdout).toBe('[]\n');
});

test('another protocol is told what to do, status still answers it, and garbage is dropped', async () => {
  const world = createWorld();
  await world.ok(['projects']);
  const request = (argv: string[]) => JSON.stringify({ type: 'command', protocol: 0, argv, cwd: '/', env: {} });
  expect(await exchange(world, request(['projects']))).toContain('Run `orx down`');
  expect(await exchange(world, request(['status']))).toContain('"code":0');
  for (const garbage of ['{', 'null', '{"type":"other"}', '{"type":"command"}']) await exchange(world, garbage);
  await world.ok(['projects']);
});

test('the socket, the store and the data directory are private, even in a folder made by hand', async () => {
  const world = createWorld();
  world.write({ note: '' }, world.data);
  await world.ok(['projects']);
  const { socket, runtime } = openPaths(world.env);
  for (const path of [socket, runtime, world.data, join(world.data, 'orx.db')])
    expect(statSync(path).mode & 0o077, path).toBe(0);
  chmodSync(runtime, 0o755);
  expect(await world.orx(['projects'])).toMatchObject({ code: 1, stderr: expect.stringContaining('0700') });
  chmodSync(runtime, 0o700);
});

test('bash completes commands, flags and ids', async () => {
  const world = createWorld();
  const { id } = await world.agent();
  const script = (await world.ok(['completion', 'bash'])).stdout;
  const completions = (...words: string[]) =>
    execFileSync(
      'bash',
      ['-c', `${script}\nCOMP_WORDS=(orx "$@"); COMP_CWORD=$#; _orx; echo "\${COMPREPLY[*]}"`, 'bash', ...words],
      {
        cwd: world.project,
        env: { ...world.env, PATH: `${world.data}/bin:${world.env.PATH}` },
        encoding: 'utf8',
      },
    ).trim();
  expect(completions('ses')).toBe('session');
  expect(completions('session', 'new', '--all')).toBe('--allow-runs');
  expect(completions('session', 'show', '')).toBe(id);
  expect(completions('project', 'edit', '--goal', '=', 'ma')).toBe('max');
});
