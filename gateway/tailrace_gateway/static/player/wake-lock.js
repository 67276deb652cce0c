/**
 * Keeps the screen on, where the browser allows: in a secure context, and while the page shows.
 * @param {AbortSignal} signal
 */
export function keepAwake(signal) {
  /** @type {Promise<WakeLockSentinel | null>} */
  let asked = Promise.resolve(null);
  const ask = () => {
    asked = asked.then((lock) => {
      if (signal.aborted || document.hidden || lock?.released === false) return lock;
      return navigator.wakeLock?.request("screen").catch(() => null) ?? null;
    });
  };
  ask();
  // A lock ends when the page is hidden, and Safari may want a touch first.
  document.addEventListener("visibilitychange", ask, { signal });
  document.addEventListener("pointerup", ask, { signal });
  signal.addEventListener("abort", () => asked.then((lock) => lock?.release()));
}
