/** Python's tracebacks and warnings quote the program, and its `loss = 0.0` is no measurement. */

/** What the quoted lines begin with, and how many more may follow. */
export type Quotation = { indent: string; lines: number };

export const FRAME_MARK = '  File "';
export const WARNING_MARK = 'Warning: ';

/** The lead may hold a rank, as torchrun prints it, or the bars of an exception group. */
const FRAME = /^(.{0,40} {2})File ".*", line \d+/;
const WARNING = /(?<=\.py:\d+): \w*Warning: /;
const LONGEST_STATEMENT = 12;

/** The source that follows this line, and the length of what the line holds before Python's own words. */
export function quotationAfter(line: string): { quotation: Quotation; ownLength: number } | undefined {
  const lead = FRAME.exec(line)?.[1];
  if (lead !== undefined) return { quotation: { indent: `${lead}  `, lines: LONGEST_STATEMENT }, ownLength: 0 };
  const warning = WARNING.exec(line);
  return warning ? { quotation: { indent: '  ', lines: 1 }, ownLength: warning.index } : undefined;
}
