import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { processesOwnedBy } from '../../source/platform/processes.ts';
import { createWorld } from '../support/world.ts';
import { benchmark, interleaved, ms } from './measure.ts';
import { residentMegabytes } from './multiplexers.ts';

const SLEEPERS = 30;

benchmark('a sleeping session', async (record) => {
  const world = createWorld();
  await world.addHarness();
  const addSleeper = async () => {
    // Enough output to fill its scrollback.
    const { sessionId } = await world.json(['-p', '$ seq 6000', '--harness', 'scripted']);
    expect(await processesOwnedBy(sessionId)).toEqual([]);
  };
  // The first few also pay for the code that they load, and for the heap's growth.
  for (let count = 0; count < 10; count++) await addSleeper();
  const pid = Number(await world.supervisorPid());
  // What a session holds is what remains once the supervisor has gone idle and collected its garbage.
  const settled = () => delay(40_000).then(() => residentMegabytes(pid));
  const before = await settled();
  for (let count = 0; count < SLEEPERS; count++) await addSleeper();
  const each = ((await settled()) - before) / SLEEPERS;
  expect(new Set((await world.json(['session', 'list'])).map(({ state }) => state))).toEqual(new Set(['sleeping']));
  record({
    measure: "The supervisor's growth for each sleeping session that had 6,000 lines",
    result: `${each.toFixed(2)} MB, and no process`,
    target: 'at most 1 MB',
    met: each <= 1,
  });
});

benchmark('a command from a sandbox', async (record) => {
  const world = createWorld();
  const { id } = await world.agent();
  const env = { ORX_SPOOL: join(world.data, 'sessions', id, 'spool'), ORX_TOKEN: 'spool' };
  const { socket, spool } = await interleaved(15, {
    socket: () => world.ok(['projects'], { as: id }),
    spool: () => world.ok(['projects'], { env }),
  });
  record({
    measure: 'A command through the spool',
    result: `${ms(spool)}, against ${ms(socket)} by socket`,
    target: 'at most twice the socket',
    met: spool <= 2 * socket,
  });
});
