import { Failure } from '../platform/failure.ts';
import { readUserFile } from '../platform/user-files.ts';

const LARGEST_MB = 4;

export function checkedText(name: string, text: string, mostMegabytes = LARGEST_MB): string {
  if (text.length > mostMegabytes * 2 ** 20)
    throw new Failure('usage', `${name} is larger than the limit of ${mostMegabytes} MB.`);
  if (text.includes('\0') || text.startsWith('%PDF-'))
    throw new Failure('usage', `${name} is not UTF-8 text. Save it as Markdown, plain text, LaTeX or BibTeX in UTF-8.`);
  return text;
}

/** Exit code 1 would say that the text has faults. */
export const readTextFile = async (name: string, path: string, mostMegabytes = LARGEST_MB): Promise<string> =>
  checkedText(name, (await readUserFile({ name, path }, mostMegabytes, 'usage')).toString(), mostMegabytes);
