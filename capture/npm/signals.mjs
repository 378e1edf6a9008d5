// Signals, handled as Playwright does for a browser, but for a page that has files to finish before
// its browser may go.

const SIGNALS = /** @type {const} */ (["SIGHUP", "SIGINT", "SIGTERM"]);
const INTERRUPTED_STATUS = 130;

/** @type {Set<() => Promise<void>>} */
const closers = new Set();
let interrupted = false;

/** @param {NodeJS.Signals} signal */
async function closeAll(signal) {
  // A second Ctrl-C does not wait.
  if (interrupted) process.exit(INTERRUPTED_STATUS);
  interrupted = signal === "SIGINT";
  await Promise.allSettled([...closers].map((close) => close()));
  if (interrupted) process.exit(INTERRUPTED_STATUS);
}

/**
 * @param {() => Promise<void>} close
 * @returns {() => void} to call once it is closed
 */
export function closeOnSignals(close) {
  if (closers.size === 0) SIGNALS.forEach((signal) => process.on(signal, closeAll));
  closers.add(close);
  return () => {
    closers.delete(close);
    if (closers.size === 0) SIGNALS.forEach((signal) => process.off(signal, closeAll));
  };
}
