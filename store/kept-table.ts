import type { Db } from './database.ts';
import { Table } from './table.ts';

/** For a table that is often read whole. Rows stay in memory until they are written, so callers must not change them. */
export class KeptTable<Row extends { id: string }> extends Table<Row> {
  private readonly kept = new WeakMap<Db, Map<string, Row>>();

  override withIds(db: Db, ids: string[]): Row[] {
    const kept = this.kept.get(db) ?? new Map<string, Row>();
    this.kept.set(db, kept);
    const missing = [...new Set(ids.filter((id) => !kept.has(id)))];
    const read = new Map(super.withIds(db, missing).map((row) => [row.id, row]));
    // What is read inside a transaction may yet be rolled back.
    if (!db.sqlite.inTransaction) for (const [id, row] of read) kept.set(id, row);
    return ids.map((id) => kept.get(id) ?? read.get(id)).filter((row) => row !== undefined);
  }

  protected override changed(db: Db, id: string): void {
    this.kept.get(db)?.delete(id);
    super.changed(db, id);
  }
}
