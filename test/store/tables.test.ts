import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { KeptTable } from '../../store/kept-table.ts';
import { checkpoint, openStore } from '../../store/open.ts';
import { createWorld } from '../support/world.ts';

const settings = new KeptTable<{ id: string; value: string }>('settings');

function createStore() {
  const db = openStore(join(createWorld().home, 'store.db'));
  onTestFinished(() => void db.sqlite.close());
  return db;
}

test('rows that are kept in memory follow each write, and none that was rolled back', () => {
  const db = createStore();
  const values = () => settings.withIds(db, ['b', 'a', 'b']).map(({ value }) => value);
  for (const id of ['a', 'b']) settings.insert(db, { id, value: id });
  expect(values()).toEqual(['b', 'a', 'b']);
  settings.put(db, { id: 'a', value: 'put' });
  expect(values()).toEqual(['b', 'put', 'b']);
  expect(() =>
    db.transaction(() => {
      settings.update(db, 'a', { value: 'undone' });
      throw new Error(values()[1]);
    }),
  ).toThrow('undone');
  settings.remove(db, 'b');
  expect(values()).toEqual(['put']);
});

test('a write never waits for a checkpoint, which comes only when it is asked for', () => {
  const db = createStore();
  const megabytesOf = (suffix: string) => Math.floor(statSync(db.sqlite.name + suffix).size / 2 ** 20);
  for (let id = 0; id < 10; id++) settings.insert(db, { id: `${id}`, value: 'x'.repeat(2 ** 20) });
  expect([megabytesOf(''), megabytesOf('-wal')]).toEqual([0, 10]);
  checkpoint(db);
  expect([megabytesOf(''), megabytesOf('-wal')]).toEqual([10, 0]);
});

test('the supervisor empties a long journal once it is quiet', async () => {
  const world = createWorld();
  const { id } = await world.agent();
  for (const letter of 'ab') await world.ok(['session', 'send', id, '--stdin'], { stdin: `$ #${letter.repeat(3e6)}` });
  await expect.poll(() => statSync(join(world.data, 'orx.db')).size).toBeGreaterThan(4e6);
});
