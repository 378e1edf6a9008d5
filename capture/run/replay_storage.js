// Gives a replayed page the cookies and storage that the recorded one began with.

/** @typedef {{ name: string, value: string, domain?: string }} Item */

/**
 * @param {{ cookies?: Item[], origins?: ({ origin: string } & Record<string, Item[]>)[] }} state
 * @param {string | null} appOrigin where the app was recorded, if it is served elsewhere now
 * @param {string[]} recordedOrigins all that the page visited then
 */
export function restoreStorage({ cookies = [], origins = [] }, appOrigin, recordedOrigins) {
  // Only for a window that comes to an origin, and not for its later documents there.
  if (!globalThis.document || window !== top || !location.protocol.startsWith("http")) return;
  if (Reflect.get(globalThis, "navigation")?.activation?.from || opener) return;
  if (performance.getEntriesByType("navigation").some((e) => Reflect.get(e, "type") !== "navigate"))
    return;
  const isApp = appOrigin && !recordedOrigins.includes(location.origin);
  const { origin, hostname } = isApp ? new URL(appOrigin) : location;
  const had = document.cookie.split("; ").map((pair) => pair.split("=")[0]);
  for (const { name, value, domain } of cookies) {
    if (domain === hostname && !had.includes(name)) document.cookie = `${name}=${value}; path=/`;
  }
  const stored = origins.find((each) => each.origin === origin);
  for (const [kind, storage] of Object.entries({ localStorage, sessionStorage })) {
    if (storage.length > 0) continue;
    for (const { name, value } of stored?.[kind] ?? []) storage.setItem(name, value);
  }
}
