/** Parsing, off the thread that carries keystrokes. */
import { TaskWorker } from '../../platform/task-worker.ts';
import type { FormatTasks } from './formats.worker.ts';
import type { Bibliography } from './parse-bibtex.ts';
import type { XmlElement } from './xml.ts';

export const MOST_BIB_MB = 20;

const xmlWorker = new TaskWorker<FormatTasks>('formats');
/** A thread of its own, so that importing a large bibliography holds up no search. */
const bibtexWorker = new TaskWorker<FormatTasks>('formats');

/** The document's root; undefined for text that is not well-formed XML. Elements named in `omit` are left out. */
export const readXml = (text: string, omit: string[] = []): Promise<XmlElement | undefined> =>
  xmlWorker.run('xml', { text, omit });

/** With `keys`, other entries may be skipped. */
export const readBibtex = (text: string, keys?: string[]): Promise<Bibliography> =>
  bibtexWorker.run('bibtex', { text, keys });
