/** How a run ended, from what its wrapper recorded and what its backend knows. */
import type { Run } from '../../store/runs.ts';
import type { RunEnding } from '../experiments/conclude.ts';
import { formatDuration } from '../text/phrases.ts';
import type { WrapperState } from './wrapper.ts';

function verdict(run: Run, state: WrapperState, cause?: string): Pick<RunEnding, 'status' | 'reason'> {
  const failed = (reason?: string) => ({ status: 'failed', reason }) as const;
  const wasCutOff = state.has('stopped') || state.exitCode === undefined;
  if (state.has('timed-out') && (wasCutOff || state.exitCode !== 0))
    return failed(`timeout: it reached its time limit of ${formatDuration((run.timeoutSeconds ?? 0) * 1000)}`);
  if (run.cancelledBy && (wasCutOff || Number(state.exitCode) > 128)) return { status: 'cancelled' };
  if (state.has('unprepared')) return failed('the snapshot could not be unpacked; the log says why');
  if (state.has('setup-failed')) return failed('a set-up line of the target failed; the log says why');
  if (state.has('stopped')) return failed(cause ?? 'it was stopped from outside orx');
  if (state.exitCode === undefined) return failed(cause ?? 'its process vanished, as after a reboot');
  if (state.exitCode !== 0) return failed(cause);
  const leftovers = 'the command left processes in the background, which were ended';
  return { status: 'done', reason: state.has('leftovers') ? leftovers : undefined };
}

export function endingOf(run: Run, state: WrapperState, cause?: string): RunEnding {
  const { startedAt, endedAt, exitCode, attempts } = state;
  const isTimed = run.startedAt !== null && startedAt !== undefined && endedAt !== undefined;
  const end = isTimed
    ? attempts > 1
      ? endedAt
      : Number(run.startedAt) + endedAt - startedAt
    : Number.POSITIVE_INFINITY;
  return { ...verdict(run, state, cause), exitCode, endedAt: Math.min(Date.now(), end) };
}
