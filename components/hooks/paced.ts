const LEAST_PAUSE_MS = 50;

/**
 * Runs `load` now, or once more after the one under way. The pause between two grows with their cost, so that a busy
 * view leaves most of the time to keystrokes.
 */
export function paced(load: () => Promise<void>): () => void {
  let [isBusy, isStale] = [false, false];
  const request = (): void => {
    isStale = isBusy;
    if (isBusy) return;
    isBusy = true;
    const started = performance.now();
    const rest = (): void => {
      isBusy = false;
      if (isStale) request();
    };
    void load().finally(() => setTimeout(rest, Math.max(LEAST_PAUSE_MS, 4 * (performance.now() - started))));
  };
  return request;
}
