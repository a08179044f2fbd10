/** The likely cause of a run that answered nothing, from its log. */
import { opening } from '../text/printable.ts';

const CAUSES: [RegExp, string][] = [
  [
    /out of memory|OutOfMemory|MemoryError|oom[-_ ]kill|RESOURCE_EXHAUSTED|bad_alloc|Cannot allocate memory/i,
    'out of memory',
  ],
  [/(^|\s)Killed(\s{2}|$)/, 'killed, probably out of memory'],
  [
    /No module named|ImportError|Cannot find (module|package)|command not found|: not found$|shared librar/,
    'missing dependency',
  ],
  [/No space left on device|Disk quota exceeded/, 'disk full'],
  [/No such file or directory|FileNotFoundError/, 'missing file'],
  [/Permission denied/, 'permission denied'],
];
const EXCEPTION = /^(\[\w+\]: )?[\w.]*(Error|Exception|Exit|Interrupt)\b( \[\w+\])?(:|$)/;
const BY_EXIT_CODE: Record<number, string> = {
  124: 'timed out',
  126: 'the command is not executable',
  127: 'missing dependency: a command was not found',
  134: 'aborted',
  137: 'killed, probably out of memory',
  139: 'segmentation fault',
  141: 'a pipe was closed early, as `head` does; write `(yes || true) | …` where that is meant',
  143: 'terminated by a signal',
};

function causeIn(line: string): string | undefined {
  const cause = CAUSES.find(([pattern]) => pattern.test(line))?.[1];
  if (cause) return `${cause}: ${opening(line, 160)}`;
  return EXCEPTION.test(line) ? opening(line, 160) : undefined;
}

/** Quoted source lines and warnings name errors that did not happen. */
const isEvidence = (line: string): boolean => !/^(\[\w+\]:)?\s{2}|warn/i.test(line);

/** The last error wins, unless it only reports that a child process failed. */
export function likelyCause(logEnd: string[], exitCode?: number | null): string | undefined {
  const causes = logEnd.filter(isEvidence).flatMap((line) => causeIn(line) ?? []);
  const direct = causes.findLast((cause) => !/ChildFailedError|CalledProcessError|ProcessRaisedException/.test(cause));
  const signalled = (exitCode ?? 0) > 128 ? BY_EXIT_CODE[exitCode ?? 0] : undefined;
  return signalled ?? direct ?? causes.at(-1) ?? BY_EXIT_CODE[exitCode ?? 0];
}

/** The exception that ends the traceback at the start of these lines. */
export const causeOfCrash = (lines: string[]): string | undefined =>
  lines.filter(isEvidence).flatMap((line) => causeIn(line) ?? [])[0];
