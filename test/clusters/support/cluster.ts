// Starts the real servers for one test file, and puts a link that can be cut between them and orx.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { clusterCache, inNamespaces } from './namespaces.mjs';

// Outside the cluster suite, as in a benchmark, each cluster gets a network of its own.
const NAMESPACES =
  process.env.ORX_TEST_SUITE === 'clusters' ? ['unshare', '-mpf', '--mount-proc', '--kill-child'] : inNamespaces;

/** Runs `NAME.sh` in a process namespace of its own, so that all it starts ends with the file. Returns its folder. */
export function useCluster(name: string, args: (string | number)[]) {
  const folder = mkdtempSync(join(tmpdir(), `orx-${name}-`));
  let stop = async () => {};
  beforeAll(async () => {
    const log = openSync(join(folder, 'cluster.log'), 'a');
    const script = `set -e; . "$SUPPORT/${name}.sh"; touch ready; while :; do sleep 60; done`;
    const child = spawn(NAMESPACES[0], [...NAMESPACES.slice(1), 'bash', '-c', script, name, ...args.map(String)], {
      cwd: folder,
      env: { PATH: '/usr/bin:/usr/sbin', HOME: folder, SUPPORT: import.meta.dirname, ORX_CLUSTER_CACHE: clusterCache },
      stdio: ['ignore', log, log],
    });
    writeFileSync(join(folder, 'pid'), String(child.pid));
    const exited = once(child, 'exit');
    stop = async () => void (child.kill('SIGKILL') && (await exited));
    for (const deadline = Date.now() + 300_000; !existsSync(join(folder, 'ready')); await delay(100))
      if (child.exitCode !== null || Date.now() > deadline)
        throw new Error(`${name} did not start:\n${readFileSync(join(folder, 'cluster.log'), 'utf8').slice(-4000)}`);
  });
  afterAll(async () => {
    await stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });
  return folder;
}

/** A TCP link to a port on loopback, for one test. `sent` counts the bytes towards the server. */
export async function createLink(target: number) {
  const sockets = new Set<Socket>();
  const link = {
    port: 0,
    connections: 0,
    sent: 0,
    isCut: false,
    cut() {
      link.isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    mend() {
      link.isCut = false;
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    link.connections++;
    if (link.isCut) return void near.destroy();
    const far = connect({ port: target, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => to.destroy()).pipe(to);
    }
    near.on('data', (chunk) => {
      link.sent += chunk.length;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  link.port = (server.address() as AddressInfo).port;
  onTestFinished(() => {
    link.cut();
    server.close();
  });
  return link;
}

/** Makes `box` and `login-node` names of the cluster's sshd in this world. */
export async function linkSsh(world, cluster: string, port: number) {
  const link = await createLink(port);
  const config = join(world.home, 'ssh_config');
  writeFileSync(
    config,
    `Host box login-node\nHostName 127.0.0.1\nPort ${link.port}\nIdentityFile ${cluster}/id\nIdentitiesOnly yes\nUserKnownHostsFile ${world.home}/known\nStrictHostKeyChecking accept-new\nLogLevel ERROR\n`,
  );
  world.env.ORX_SSH_COMMAND = `ssh -F ${config}`;
  return link;
}
