// Three ways to leak, and a cache that only looks like one. Each returns how much it now holds.

const BATCH = 100;
const CACHE_LIMIT = 50;

const someReadings = (count: number) => Array.from({ length: count }, Math.random);

class AuditEntry {
  readings = someReadings(100);
}

const auditLog: AuditEntry[] = [];

/** Leaks: nothing ever trims the log. */
export function growAuditLog() {
  for (let i = 0; i < BATCH; i++) auditLog.push(new AuditEntry());
  return auditLog.length;
}

class ResizeWatcher {
  static count = 0;
  widths = someReadings(10_000);

  constructor() {
    addEventListener("resize", () => this.widths.push(innerWidth));
    ResizeWatcher.count++;
  }
}

/** Leaks: the watcher is dropped, but its listener is never removed. */
export function watchResizes() {
  new ResizeWatcher();
  return ResizeWatcher.count;
}

const closedToasts = new Set<HTMLElement>();

/** Leaks: the toast leaves the document, but not the set. */
export function flashToast() {
  const toast = document.body.appendChild(document.createElement("div"));
  toast.innerHTML = "<span>Saved</span>".repeat(BATCH);
  toast.remove();
  return closedToasts.add(toast).size;
}

class Thumbnail {
  pixels = someReadings(1000);
}

const thumbnails = new Map<number, Thumbnail>();
let nextKey = 0;

/** Does not leak: each new entry past the limit evicts the oldest. */
export function cacheThumbnails() {
  for (let i = 0; i < BATCH; i++, nextKey++) {
    thumbnails.set(nextKey, new Thumbnail());
    thumbnails.delete(nextKey - CACHE_LIMIT);
  }
  return thumbnails.size;
}
