import { closeSync, existsSync, openSync, rmSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { Db } from './database.ts';
import { migrations as released } from './migrations.ts';

const USUAL_JOURNAL_BYTES = 4 * 2 ** 20;
/** 256 MB. Only then does SQLite pick the moment for a checkpoint itself. */
const LONGEST_JOURNAL_PAGES = 65_536;

/** Takes the store's lock for as long as the process lives. Throws SQLITE_BUSY when another process has it. */
export function openStore(file: string, migrations: string[] = released): Db {
  // SQLite gives its journal and backups the mode of this file.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  const sqlite = new Sqlite(file, { timeout: 0 });
  try {
    // With an exclusive lock the journal needs no shared memory, which NFS cannot provide.
    sqlite.pragma('locking_mode = EXCLUSIVE');
    sqlite.exec('BEGIN EXCLUSIVE; COMMIT');
    migrate(sqlite, file, migrations);
  } catch (error) {
    sqlite.close();
    if (error instanceof Sqlite.SqliteError && /NOTADB|CORRUPT/.test(error.code)) {
      throw new Error(
        `${file} is damaged (${error.message}). Restore it from a backup, or move it away to start afresh.`,
      );
    }
    throw error;
  }
  return new Db(sqlite);
}

/** Empties a journal that has grown long. */
export function checkpoint({ sqlite }: Db): void {
  if ((statSync(`${sqlite.name}-wal`, { throwIfNoEntry: false })?.size ?? 0) < USUAL_JOURNAL_BYTES) return;
  sqlite.pragma('wal_checkpoint(TRUNCATE)');
  // The first write to an empty journal waits for the disk too.
  sqlite.pragma(`user_version = ${sqlite.pragma('user_version', { simple: true })}`);
}

function migrate(sqlite: Sqlite.Database, file: string, migrations: string[]): void {
  const format = Number(sqlite.pragma('user_version', { simple: true }));
  if (format > migrations.length) {
    throw new Error(
      `${file} was written by a newer orx (format ${format}; this one reads up to ${migrations.length}). Upgrade orx, or set ORX_DATA_DIR to another folder.`,
    );
  }
  sqlite.pragma('journal_mode = WAL');
  sqlite.pragma('synchronous = NORMAL');
  sqlite.pragma(`wal_autocheckpoint = ${LONGEST_JOURNAL_PAGES}`);
  sqlite.pragma('foreign_keys = ON');
  if (format === migrations.length) return;
  if (format > 0) {
    const backup = `${file}.format-${format}.backup`;
    rmSync(backup, { force: true });
    closeSync(openSync(backup, 'w', 0o600));
    sqlite.prepare('VACUUM INTO ?').run(backup);
  }
  sqlite.transaction(() => {
    for (const migration of migrations.slice(format)) sqlite.exec(migration);
    sqlite.pragma(`user_version = ${migrations.length}`);
  })();
}
