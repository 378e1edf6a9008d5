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
  addEventListener("load", () => {
    if (navigator.serviceWorker?.controller) noteUnfollowed("a service worker's timers");
  });
}
