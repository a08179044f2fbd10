import { createHash } from 'node:crypto';
import { PDFiumLibrary } from '@hyzyla/pdfium';
import { Failure, messageOf } from '../../platform/failure.ts';
import { serveTasks } from '../../platform/task-worker.ts';
import { printable } from '../../text/printable.ts';

/** Node's typings leave it out. */
declare const WebAssembly: { Memory: { prototype: { buffer: ArrayBuffer; grow(pages: number): number } } };

const MOST_PAGES = 5000;
const MOST_MEGABYTES = 512;

// A small file can unpack to gigabytes, and the library has no setting for its memory.
let isOutOfMemory = false;
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages: number): number {
  isOutOfMemory = this.buffer.byteLength + pages * 65_536 > MOST_MEGABYTES * 2 ** 20;
  if (isOutOfMemory) throw new RangeError('over the limit');
  return grow.call(this, pages);
};
const library = PDFiumLibrary.init();

const bad = (problem: string): Failure => new Failure('usage', problem);

/** PDFium writes U+FFFE for a hyphen at a line's end, and leaves the line break out. */
const tidy = (text: string): string =>
  printable(text.replace(/[\ufffe\x02]\r?\n?/g, '-\n').replaceAll('\x1b', ''))
    .replace(/[ \t]+$/gm, '')
    .trim();

async function read(bytes: Uint8Array): Promise<{ pages: string[]; hash: string }> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const head = file.toString('latin1', 0, 1024);
  if (file.length === 0) throw bad('is empty');
  if (!head.includes('%PDF-'))
    throw bad(/<(!doctype|html|head|body)/i.test(head) ? 'is a web page (HTML), not a PDF' : 'is not a PDF');
  // PDFium would rebuild what it can of a cut-off file, and pages would silently be missing.
  if (file.lastIndexOf('%%EOF') < Math.max(0, file.lastIndexOf('endobj')))
    throw bad('is truncated: its end is missing');
  const document = await (await library).loadDocument(bytes).catch((error) => {
    throw bad(/password/i.test(messageOf(error)) ? 'is protected by a password' : 'is damaged or truncated');
  });
  try {
    const count = document.getPageCount();
    if (count > MOST_PAGES) throw bad(`has ${count} pages, more than the limit of ${MOST_PAGES}`);
    const pages = Array.from({ length: count }, (_, index) => {
      const page = document.getPage(index);
      const text = page.getText();
      // The wrapper closes a page only after rendering it.
      const { module, pageIdx } = page as unknown as {
        module: { _FPDF_ClosePage(page: number): void };
        pageIdx: number;
      };
      module._FPDF_ClosePage(pageIdx);
      return tidy(text);
    });
    // PDFium skips some content that it has no room for.
    if (isOutOfMemory) throw new RangeError('over the limit');
    return { pages, hash: createHash('sha256').update(file).digest('hex') };
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw bad(isOutOfMemory ? `takes more than the limit of ${MOST_MEGABYTES} MB of memory to read` : 'is damaged');
  } finally {
    document.destroy();
  }
}

const tasks = { read, start: async () => void (await library) };

export type PdfTasks = typeof tasks;

serveTasks(tasks);
