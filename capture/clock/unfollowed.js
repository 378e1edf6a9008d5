// Notices what cannot follow the virtual clock, so that the user can be told.
import { patchMethod, watchConstructor } from "./patch.js";
import { isWindow, scope } from "./real_time.js";

/** @type {Set<string>} */
const everUnfollowed = new Set();
/** @type {string[]} */
const newlyUnfollowed = [];

/** @param {string} what a phrase that names it, as in docs/clock.md */
export function noteUnfollowed(what) {
  if (!everUnfollowed.has(what)) newlyUnfollowed.push(what);
  everUnfollowed.add(what);
}

export const takeUnfollowed = () => newlyUnfollowed.splice(0);

/**
 * An image does not tell whether it moves. Those of other formats are found by clock_camera.c.
 * @param {Event} event
 */
function noticeImage({ target }) {
  if (!(target instanceof HTMLImageElement) || target.naturalWidth <= 1) return;
  if (/^data:image\/gif|\.gif($|[?#])/i.test(target.currentSrc)) noteUnfollowed("a GIF image");
}

export function installUnfollowed() {
  watchConstructor(scope, "RTCPeerConnection", () => noteUnfollowed("WebRTC"));
  watchConstructor(scope, "MediaRecorder", () => noteUnfollowed("MediaRecorder"));
  watchConstructor(scope, "EventSource", () => noteUnfollowed("server-sent events"));
  watchConstructor(scope, "WebSocket", (socket) => {
    const hear = () => socket.protocol !== "vite-hmr" && noteUnfollowed("WebSocket messages");
    socket.addEventListener("message", hear, { once: true });
  });
  patchMethod(scope.SpeechSynthesis?.prototype, "speak", (native, self, values) => {
    noteUnfollowed("speech synthesis");
    return native.apply(self, values);
  });
  if (!isWindow) return;
  document.addEventListener("load", noticeImage, true);
  addEventListener("load", () => {
    if (navigator.serviceWorker?.controller) noteUnfollowed("a service worker's timers");
  });
}
