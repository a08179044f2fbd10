import pLimit from 'p-limit';
import { Failure, messageOf } from '../../platform/failure.ts';
import { TaskWorker } from '../../platform/task-worker.ts';
import type { PdfTasks } from './pdf.worker.ts';

export type Pdf = { pages: string[]; localId: string; isScan: boolean };

const TIMEOUT_MS = 60_000;
/** A scan may still carry a stamp or a page number as text. */
const LEAST_LETTERS_ON_A_PAGE = 3;

const worker = new TaskWorker<PdfTasks>('pdf');
const oneAtATime = pLimit(1);

/** Lets the reader start while the file is still on its way. */
export const prepareToReadPdf = (): void => void worker.run('start', undefined as never).catch(() => {});

/** `name` is the subject of any error, such as `paper.pdf`. */
export function readPdf(bytes: Uint8Array, name: string): Promise<Pdf> {
  return oneAtATime(async () => {
    const timer = setTimeout(() => worker.terminate(new Error('took more than a minute to read')), TIMEOUT_MS);
    try {
      const { pages, hash } = await worker.run('read', bytes);
      const isScan = !pages.some((page) => page.replace(/^arXiv:.*|[^\p{L}]/gmu, '').length >= LEAST_LETTERS_ON_A_PAGE);
      return { pages, localId: `local:${hash.slice(0, 12)}`, isScan };
    } catch (error) {
      // The library's memory never shrinks, and after a crash it cannot be trusted.
      if (/damaged|memory/.test(messageOf(error))) worker.terminate();
      throw new Failure('usage', `${name} ${messageOf(error)}.`);
    } finally {
      clearTimeout(timer);
    }
  });
}
