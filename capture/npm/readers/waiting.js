// A wait asks for its element many times, and must leave the main thread to the page. So the answer
// is repeated until the page has had many times as long to itself as the search took.
import { find } from "./find.js";

const REST_AFTER_CHANGE = 5;
// Style, shadow roots and form state change with no record in the document.
const REST_WITHOUT_CHANGE = 30;
const LONGEST_REST_MS = 1000;
const MAX_WAITS = 16;

const readClock = performance.now.bind(performance);

/** @type {Map<number, { answer: unknown, endMs: number, costMs: number, changes: number }>} */
const lastSearches = new Map();
let documentChanges = 0;
/** @type {MutationObserver | undefined} */
let changeObserver;

/** Only the first change is observed, since each record would cost the page time. */
function countNextChange() {
  changeObserver ??= new MutationObserver((_, observer) => {
    documentChanges++;
    observer.disconnect();
  });
  const all = { subtree: true, childList: true, attributes: true, characterData: true };
  changeObserver.observe(document, all);
}

/** @param {Parameters<typeof find>[0] & { waitId?: number }} query */
export function findWhileWaiting(query) {
  if (!query.waitId) return find(query);
  const last = lastSearches.get(query.waitId);
  const startMs = readClock();
  if (last) {
    const factor = last.changes === documentChanges ? REST_WITHOUT_CHANGE : REST_AFTER_CHANGE;
    if (startMs - last.endMs < Math.min(last.costMs * factor, LONGEST_REST_MS)) return last.answer;
  } else if (lastSearches.size >= MAX_WAITS) {
    lastSearches.clear();
  }
  const answer = find(query);
  const endMs = readClock();
  const search = { answer, endMs, costMs: endMs - startMs, changes: documentChanges };
  lastSearches.set(query.waitId, search);
  countNextChange();
  return answer;
}
