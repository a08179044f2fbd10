import { Failure } from '../platform/failure.ts';
import { TaskWorker } from '../platform/task-worker.ts';
import type { EvidenceTasks } from './evidence.worker.ts';
import type { Location, QuotationQuery } from './quotations/locate.ts';

const PATIENCE_SECONDS = 60;

/** The thread that parses and searches text. Every session's turn waits on it, so no text may hold it for long. */
export class TextWork {
  private readonly worker = new TaskWorker<EvidenceTasks>('evidence', 256);

  readonly run: TaskWorker<EvidenceTasks>['run'] = (task, input) => {
    const giveUp = (): void =>
      this.worker.terminate(
        new Failure('unreachable', `The text was not read within ${PATIENCE_SECONDS} s. Check it in parts.`),
      );
    const timer = setTimeout(giveUp, PATIENCE_SECONDS * 1000);
    return this.worker.run(task, input).finally(() => clearTimeout(timer));
  };

  private readonly batches = new Map<string[], { queries: QuotationQuery[]; answers: Promise<Location[]> }>();

  /** Questions about the same pages that come together share one copy of them. */
  async locate(pages: string[], query: QuotationQuery): Promise<Location> {
    let batch = this.batches.get(pages);
    if (!batch) {
      const queries: QuotationQuery[] = [];
      const answers = new Promise(setImmediate).then(() => {
        this.batches.delete(pages);
        return this.run('locate', { pages, queries });
      });
      batch = { queries, answers };
      this.batches.set(pages, batch);
    }
    const index = batch.queries.push(query) - 1;
    return (await batch.answers)[index] as Location;
  }
}
