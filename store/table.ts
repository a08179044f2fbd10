import type { Db, Value } from './database.ts';

type Columns<Row> = {
  booleans?: (keyof Row & string)[];
  json?: (keyof Row & string)[];
};

/** Typed access to a table whose columns are named as the row's fields. Each write is announced under the table's name. */
export class Table<Row extends { id: string }> {
  constructor(
    private readonly name: string,
    private readonly columns: Columns<Row> = {},
  ) {}

  insert(db: Db, row: Row): Row {
    return this.write(db, row, '');
  }

  /** Inserts the row, or replaces the one with its id. */
  put(db: Db, row: Row): Row {
    return this.write(
      db,
      row,
      `ON CONFLICT (id) DO UPDATE SET ${Object.keys(row).map((name) => `"${name}" = excluded."${name}"`)}`,
    );
  }

  update(db: Db, id: string, change: Partial<Row>): void {
    const assignments = Object.keys(change).map((name) => `"${name}" = ?`);
    if (assignments.length === 0) return;
    db.run(`UPDATE ${this.name} SET ${assignments} WHERE id = ?`, ...this.encode(change), id);
    this.changed(db, id);
  }

  remove(db: Db, id: string): void {
    db.run(`DELETE FROM ${this.name} WHERE id = ?`, id);
    this.changed(db, id);
  }

  get(db: Db, id: string): Row | undefined {
    return this.select(db, 'WHERE id = ?', id)[0];
  }

  /** For an id that came from the store itself. */
  require(db: Db, id: string): Row {
    const row = this.get(db, id);
    if (!row) throw new Error(`${id} was removed from ${this.name}.`);
    return row;
  }

  /** In the order of the ids. */
  withIds(db: Db, ids: string[]): Row[] {
    const clauses = `JOIN json_each(?) AS wanted ON wanted.value = ${this.name}.id ORDER BY wanted.key`;
    return this.select(db, clauses, JSON.stringify(ids));
  }

  withPrefix(db: Db, prefix: string): Row[] {
    return prefix === '' ? [] : this.select(db, 'WHERE id >= ? AND id < ? LIMIT 6', prefix, `${prefix}\uffff`);
  }

  /** For the queries in this folder only. */
  select(db: Db, clauses: string, ...values: Value[]): Row[] {
    const rows = db.all<Record<string, unknown>>(`SELECT ${this.name}.* FROM ${this.name} ${clauses}`, ...values);
    for (const row of rows) {
      for (const name of this.columns.booleans ?? []) row[name] = row[name] === 1;
      for (const name of this.columns.json ?? []) row[name] = JSON.parse(String(row[name]));
    }
    return rows as Row[];
  }

  protected changed(db: Db, id: string): void {
    db.announce(this.name, id);
  }

  private write(db: Db, row: Row, onConflict: string): Row {
    const names = Object.keys(row);
    const columns = `(${names.map((name) => `"${name}"`)}) VALUES (${names.map(() => '?')})`;
    db.run(`INSERT INTO ${this.name} ${columns} ${onConflict}`, ...this.encode(row));
    this.changed(db, row.id);
    return row;
  }

  private encode(row: Partial<Row>): Value[] {
    return Object.entries(row).map(([name, value]) => {
      if (this.columns.json?.includes(name as keyof Row & string)) return JSON.stringify(value ?? null);
      return typeof value === 'boolean' ? Number(value) : ((value ?? null) as Value);
    });
  }
}
