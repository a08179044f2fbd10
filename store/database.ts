import type Sqlite from 'better-sqlite3';

export type Value = string | number | bigint | Buffer | null;

/** `blank` is a row with every column, whose copies share one shape. */
type Prepared = { statement: Sqlite.Statement<Value[], Value[]>; columns: string[]; blank: Record<string, Value> };
/** The ids that changed, by topic. A topic is a table's name, or a name that a feature announces itself. */
export type Changes = Map<string, Set<string>>;

/** The open store. It announces changes once the code that made them, and so its transaction, has finished. */
export class Db {
  private readonly statements = new Map<string, Prepared>();
  private readonly listeners = new Set<(changes: Changes) => void>();
  private pending?: Changes;

  constructor(readonly sqlite: Sqlite.Database) {}

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    const prepared = this.prepared(sql);
    const cells = prepared.statement.get(...values);
    return cells && (rowOf(prepared, cells) as Row);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    const prepared = this.prepared(sql);
    return prepared.statement.all(...values).map((cells) => rowOf(prepared, cells) as Row);
  }

  /** The first column of each row. */
  ids(sql: string, ...values: Value[]): string[] {
    return this.prepared(sql)
      .statement.all(...values)
      .map(([id]) => String(id));
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.prepared(sql).statement.run(...values).changes;
  }

  /** `work` must be synchronous. Transactions nest. */
  transaction<Result>(work: () => Result): Result {
    return this.sqlite.transaction(work)();
  }

  announce(topic: string, id: string): void {
    if (!this.pending) {
      const changes: Changes = new Map();
      this.pending = changes;
      queueMicrotask(() => {
        this.pending = undefined;
        // Each on its own, so that one that throws does not silence the rest.
        for (const listener of this.listeners) queueMicrotask(() => this.listeners.has(listener) && listener(changes));
      });
    }
    this.pending.set(topic, (this.pending.get(topic) ?? new Set<string>()).add(id));
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: (changes: Changes) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private prepared(sql: string): Prepared {
    const known = this.statements.get(sql);
    if (known) return known;
    const statement = this.sqlite.prepare<Value[], Value[]>(sql);
    const columns = statement.reader
      ? statement
          .raw()
          .columns()
          .map(({ name }) => name)
      : [];
    const prepared = { statement, columns, blank: Object.fromEntries(columns.map((name) => [name, null])) };
    this.statements.set(sql, prepared);
    return prepared;
  }
}

/** Nearly twice as fast as having better-sqlite3 make the objects. */
function rowOf({ columns, blank }: Prepared, cells: Value[]): Record<string, Value> {
  const row = { ...blank };
  for (let at = 0; at < columns.length; at++) row[columns[at] as string] = cells[at] as Value;
  return row;
}
