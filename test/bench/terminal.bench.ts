import { spawnSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { createWorld, orxProgram } from '../support/world.ts';
import { benchmark, interleaved, median, ms, percentile } from './measure.ts';
import {
  ccmanager,
  cpuMilliseconds,
  Outside,
  openOrx,
  openTmux,
  residentMegabytes,
  standIn,
  startSession,
  writeColouredLog,
} from './multiplexers.ts';

const KEYS = 300;
const busy = (count: number) => Array(count).fill(standIn('busy'));
const repository = () => createWorld({ 'a.txt': 'a' });

async function echoIn(open: typeof openOrx, visible: string[][], hidden: string[][] = []) {
  const world = repository();
  const outside = await open(world, [standIn('echo'), ...visible], hidden);
  await outside.echoTimes(40);
  const times = await outside.echoTimes(KEYS);
  await world.destroy();
  return times;
}

benchmark('key to echo', async (record) => {
  const quiet = median(await echoIn(openOrx, []));
  record({ measure: 'Key to echo, quiet', result: ms(quiet), target: '≤ 2 ms', met: quiet <= 2 });

  const world = repository();
  const peer = new Outside(world, ccmanager(world));
  await peer.until('trunk');
  await delay(500);
  await peer.until('listening', '\r');
  const theirs = median(await peer.echoTimes(100));
  await world.destroy();
  const [orx, tmux] = [await echoIn(openOrx, busy(3), busy(8)), await echoIn(openTmux, busy(3), busy(8))];
  record({
    measure: 'Key to echo, 4 busy panes and 8 hidden agents: median',
    result: `${ms(median(orx))}; tmux ${ms(median(tmux))}; ccmanager, with one quiet session, ${ms(theirs)}`,
    target: "≤ 1.5 ms and ≤ 0.2× ccmanager's",
    met: median(orx) <= 1.5 && median(orx) <= theirs / 5,
  });
  record({
    measure: 'The same: 99th percentile',
    result: `${ms(percentile(orx, 0.99))}; tmux ${ms(percentile(tmux, 0.99))}`,
    target: '≤ 10 ms',
    met: percentile(orx, 0.99) <= 10,
  });
});

benchmark('key to echo beside a flood', async (record) => {
  const flood = ['sh', '-c', 'while cat "$0"; do :; done', writeColouredLog(createWorld(), 5)];
  const [orx, tmux] = [
    median(await echoIn(openOrx, [flood, ...busy(2)], busy(8))),
    median(await echoIn(openTmux, [flood, ...busy(2)], busy(8))),
  ];
  record({
    measure: 'The same while a visible pane floods: median',
    result: `${ms(orx)}; tmux ${ms(tmux)}`,
    target: "≤ tmux's",
    met: orx <= tmux,
  });
});

benchmark('50 MB through a pane', async (record) => {
  const drain = [
    'sh',
    '-c',
    'echo listening; round=0; while read line; do cat "$0"; echo "drained$round"; round=$((round + 1)); done',
    writeColouredLog(createWorld(), 50),
  ];
  const outsides = { orx: await openOrx(repository(), [drain]), tmux: await openTmux(repository(), [drain]) };
  const rounds = { orx: 0, tmux: 0 };
  const pour = (name: 'orx' | 'tmux') => () => outsides[name].until(`drained${rounds[name]++}`, '\r');
  const { orx, tmux } = await interleaved(3, { orx: pour('orx'), tmux: pour('tmux') });
  record({
    measure: '50 MB of coloured output through a pane',
    result: `${ms(orx)}; tmux ${ms(tmux)} (${(orx / tmux).toFixed(2)}×)`,
    target: "≤ 0.5× tmux's",
    met: orx <= tmux / 2,
  });
});

benchmark('a quick command', async (record) => {
  const world = repository();
  await world.agent();
  const node =
    (...args: string[]) =>
    () =>
      expect(spawnSync(process.execPath, args, { env: world.env, cwd: world.project }).status).toBe(0);
  const { orx, bare } = await interleaved(61, { orx: node(orxProgram, 'session', 'list'), bare: node('-e', '0') });
  record({
    measure: 'A quick command (`session list`)',
    result: `${ms(orx)}; \`node -e 0\` ${ms(bare)} (${(orx / bare).toFixed(2)}×)`,
    target: '≤ 1.3×',
    met: orx <= 1.3 * bare,
  });
});

benchmark('first frame and switching', async (record) => {
  const world = repository();
  for (const greeting of ['first-screen', 'second-screen']) await startSession(world, standIn('echo', greeting));
  const firstFrame = (argv: string[], text: string) => async () => {
    const outside = new Outside(world, argv);
    await outside.until(text);
    outside.pty.kill('SIGTERM');
  };
  const { orx, theirs } = await interleaved(9, {
    orx: firstFrame([process.execPath, orxProgram], 'second-screen'),
    theirs: firstFrame(ccmanager(world), 'trunk'),
  });
  record({
    measure: 'First full frame',
    result: `${ms(orx)}; ccmanager ${ms(theirs)}`,
    target: "≤ 250 ms and under ccmanager's",
    met: orx <= 250 && orx < theirs,
  });

  const outside = new Outside(world, [process.execPath, orxProgram]);
  await outside.until('second-screen');
  const times: number[] = [];
  for (let round = 0; round < 40; round++) {
    await delay(50);
    times.push(await outside.until(round % 2 ? 'second-screen' : 'first-screen', `\x1b${(round % 2) + 1}`));
  }
  record({ measure: 'Switching session', result: ms(median(times)), target: '≤ 16 ms', met: median(times) <= 16 });
});

benchmark('idle', async (record) => {
  const shell = [
    'sh',
    '-c',
    'seq -f "line %g of what an agent printed before it came to rest, about as wide as prose" 1000; echo listening; read line',
  ];
  const measure = async (count: number, limit: number) => {
    const world = repository();
    const pids = [
      (await openOrx(world, [shell], Array(count - 1).fill(shell))).pty.pid,
      Number(await world.supervisorPid()),
    ];
    // V8 gives memory back in a few collections, 8 seconds apart.
    await delay(45_000);
    const cpu = () => pids.reduce((sum, pid) => sum + cpuMilliseconds(pid), 0);
    const before = cpu();
    await delay(5000);
    const [share, [client, supervisor]] = [(cpu() - before) / 50, pids.map(residentMegabytes)];
    record({
      measure: `Idle, with ${count === 1 ? 'one session' : `${count} sessions`} of 1,000 lines`,
      result: `${share.toFixed(2)}% CPU; ${(client + supervisor).toFixed(0)} MB (client ${client.toFixed(0)}, supervisor ${supervisor.toFixed(0)})`,
      target: `no CPU; ≤ ${limit} MB`,
      met: share < 0.1 && client + supervisor <= limit,
    });
  };
  await Promise.all([measure(1, 130), measure(10, 160)]);
});
