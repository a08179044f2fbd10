export type Deadline<Result> = {
  ms: number;
  /** Gives the result, or throws, once the time is up. */
  late(): Result;
  signal?: AbortSignal;
};

/**
 * The signal that `work` gets aborts with `signal`, and when the time is up. Node 20 collects an AbortSignal.timeout
 * that only AbortSignal.any refers to, which then never fires.
 */
export function within<Result>(
  { ms, late, signal }: Deadline<Result>,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const expiry = new AbortController();
  return new Promise((resolve, reject) => {
    const working = work(signal ? AbortSignal.any([signal, expiry.signal]) : expiry.signal);
    const timer = setTimeout(() => {
      resolve(Promise.resolve().then(late));
      expiry.abort();
    }, ms);
    working.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
