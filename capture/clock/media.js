// <video> and <audio> in step. The browser plays each at a rate of zero, so that its states and
// events are the usual ones. A video is moved to each step's time by a seek that the page does not
// hear of. The sound is decoded from the same file, and played by media_sound.js.
import { nextEvent, waitForWork } from "./background_work.js";
import { shadowRootListeners } from "./changes.js";
import { installMediaSound, MediaSound } from "./media_sound.js";
import { accessorOf, patchAccessor, patchMethod, watchConstructor } from "./patch.js";
import { afterTasks, Promise, queueTask, scope, settlesWithin } from "./real_time.js";
import { time } from "./time.js";
import { noteUnfollowed } from "./unfollowed.js";

const PATIENCE_MS = 5000;
const TIMEUPDATE_PERIOD_MS = 250;
// A seek to the very time of a frame may round to the frame before.
const INTO_FRAME_S = 0.0005;
const SEEK_EVENTS = "seeking seeked timeupdate waiting canplay canplaythrough playing".split(" ");
const MEDIA_EVENTS = [...SEEK_EVENTS, "loadstart", "play", "emptied", "ratechange"];

const mediaPrototype = scope.HTMLMediaElement?.prototype ?? {};
const nativeTime = accessorOf(mediaPrototype, "currentTime");
const nativeRate = accessorOf(mediaPrototype, "playbackRate");
const nativeDefaultRate = accessorOf(mediaPrototype, "defaultPlaybackRate");

/** @type {WeakMap<HTMLMediaElement, Player>} */
const players = new WeakMap();
/** @type {Set<Player>} those that have been played, until they are seen to have stopped */
const activePlayers = new Set();

/**
 * Those that have waited for data in this step. They play from the next, however soon it comes.
 * @type {Set<Player>}
 */
const loadingPlayers = new Set();

class Player {
  /** In seconds. */
  position = 0;
  sinceTimeupdateMs = 0;
  isSeekOurs = false;

  /** @param {HTMLMediaElement} element */
  constructor(element) {
    this.element = element;
    this.rates = { playbackRate: 1, defaultPlaybackRate: 1 };
    this.sound = new MediaSound(element);
    listenToMedia(element);
    nativeDefaultRate.set(element, 0);
    nativeRate.set(element, 0);
  }

  get isPlaying() {
    const { paused, ended, readyState, srcObject } = this.element;
    return (
      !loadingPlayers.has(this) &&
      !paused &&
      !ended &&
      readyState > 1 &&
      !(srcObject instanceof MediaStream)
    );
  }

  activate() {
    const { element } = this;
    activePlayers.add(this);
    if (element.srcObject instanceof MediaStream) noteUnfollowed("a live MediaStream");
    else if (element.readyState >= element.HAVE_FUTURE_DATA) this.sound.load();
    // Howler plays an element with no source, to learn whether it may. Nothing comes for that one.
    else if (element.src || element.srcObject || element.querySelector("source")) this.awaitData();
  }

  awaitData() {
    loadingPlayers.add(this);
    const arrived = nextEvent(this.element, "canplay", "error", "emptied", "pause");
    waitForWork(arrived.then(() => void this.sound.load()));
  }

  /** @param {Event} event one of the browser's */
  hear(event) {
    const { type } = event;
    if (type === "ratechange" || (this.isSeekOurs && SEEK_EVENTS.includes(type))) {
      event.stopImmediatePropagation();
      if (type === "seeked") this.onSeeked?.();
    } else if (type === "seeking") {
      // Also the browser's own seeks: to the start of a replay, or to a fragment's time.
      this.jumpTo(nativeTime.get(this.element));
    } else if (type === "emptied") {
      this.jumpTo(0);
    } else if (type === "play" || type === "playing") {
      this.activate();
    } else if (type === "loadstart") {
      this.awaitFirstData();
    }
  }

  awaitFirstData() {
    const { element } = this;
    if (element.srcObject || (element.preload === "none" && !element.autoplay)) return;
    loadingPlayers.add(this);
    const enough = element.autoplay || element.preload === "auto" ? "canplaythrough" : "loadeddata";
    waitForWork(nextEvent(element, enough, "error", "emptied"));
  }

  /** @param {number} position */
  jumpTo(position) {
    this.position = position;
    this.sound.stop();
  }

  async showPosition() {
    const { element } = this;
    const { seekable } = element;
    if (seekable.length === 0 || seekable.end(seekable.length - 1) === 0) {
      return noteUnfollowed("a video that cannot seek, as when its server ignores Range");
    }
    this.isSeekOurs = true;
    const seeked = new Promise((resolve) => (this.onSeeked = () => resolve(null)));
    nativeTime.set(element, this.position + INTO_FRAME_S);
    await settlesWithin(seeked, PATIENCE_MS);
    await afterTasks();
    await afterTasks();
    this.isSeekOurs = false;
  }

  get hasPicture() {
    return this.element instanceof HTMLVideoElement && this.element.videoWidth > 0;
  }

  /** @param {number} elapsedMs */
  async advance(elapsedMs) {
    const { element } = this;
    const { duration, loop } = element;
    this.position += (elapsedMs / 1000) * this.rates.playbackRate;
    const hasEnded = !loop && this.position >= duration - 1e-6;
    this.position = hasEnded ? duration : this.position % duration;
    if (hasEnded) await this.showPosition();
    this.sinceTimeupdateMs += elapsedMs;
    if (this.sinceTimeupdateMs >= TIMEUPDATE_PERIOD_MS - 1e-6 || hasEnded) {
      this.sinceTimeupdateMs = 0;
      element.dispatchEvent(new Event("timeupdate"));
    }
    // Where the browser cannot seek to the end, it does not end the playing either.
    if (hasEnded && !element.ended && !element.paused && this.position === duration) {
      element.pause();
      queueTask(() => element.dispatchEvent(new Event("ended")));
    }
  }
}

/** @param {HTMLMediaElement} element */
function playerOf(element) {
  const player = players.get(element) ?? new Player(element);
  players.set(element, player);
  return player;
}

/** @param {Event} event */
function onMediaEvent(event) {
  const { target, currentTarget } = event;
  if (!event.isTrusted || !(target instanceof HTMLMediaElement)) return;
  // The outermost listener is the first, so that none of the page's hears what is hidden.
  const root = target.getRootNode();
  const outermost = root === document ? scope : root instanceof ShadowRoot ? root : target;
  if (currentTarget === outermost) playerOf(target).hear(event);
}

/** @param {EventTarget} target */
function listenToMedia(target) {
  for (const type of MEDIA_EVENTS) target.addEventListener(type, onMediaEvent, true);
}

/** @param {number} elapsedMs the length of the step whose sound is about to be rendered */
export async function updateMediaSound(elapsedMs) {
  await Promise.all(playingPlayers().map(({ sound }) => sound.load()));
  for (const player of activePlayers) {
    const { position, rates } = player;
    if (player.isPlaying) player.sound.play(position, rates.playbackRate, elapsedMs / 1000);
    else player.sound.stop();
    if (player.element.paused) activePlayers.delete(player);
  }
}

const playingPlayers = () => [...activePlayers].filter((player) => player.isPlaying);

/** @returns {Promise<boolean>} whether any video is playing */
export async function showMedia() {
  loadingPlayers.clear();
  const videos = playingPlayers().filter((player) => player.hasPicture);
  await Promise.all(videos.map((player) => player.showPosition()));
  return videos.length > 0;
}

/** @param {number} elapsedMs */
export async function advanceMedia(elapsedMs) {
  await Promise.all(playingPlayers().map((player) => player.advance(elapsedMs)));
}

export function installMedia() {
  listenToMedia(scope);
  shadowRootListeners.push(listenToMedia);
  watchConstructor(scope, "Audio", (element) => {
    const player = playerOf(element);
    if (element.src) player.awaitFirstData();
  });
  // So that one is on the clock also if it never enters the document.
  patchMethod(Document.prototype, "createElement", (native, self, values) => {
    const element = native.apply(self, values);
    if (element instanceof HTMLMediaElement) playerOf(element);
    return element;
  });
  installMediaSound((element) => playerOf(element).sound);
  patchMethod(mediaPrototype, "play", (native, self) => {
    const player = playerOf(self);
    if (self.ended) player.jumpTo(0);
    const started = native.call(self);
    player.activate();
    return started;
  });
  patchMethod(HTMLVideoElement.prototype, "requestVideoFrameCallback", (native, self, [callback]) =>
    native.call(self, (/** @type {number} */ _, /** @type {object} */ frame) => {
      const { nowMs } = time;
      callback(nowMs, { ...frame, presentationTime: nowMs, expectedDisplayTime: nowMs });
    }),
  );
  patchAccessor(mediaPrototype, "currentTime", {
    get: (self) => players.get(self)?.position ?? nativeTime.get(self),
    set(self, value) {
      const player = playerOf(self);
      player.isSeekOurs = false;
      nativeTime.set(self, value);
      player.jumpTo(nativeTime.get(self));
      if (self.seeking) waitForWork(nextEvent(self, "seeked", "error", "emptied"));
    },
  });
  for (const name of /** @type {const} */ (["playbackRate", "defaultPlaybackRate"])) {
    patchAccessor(mediaPrototype, name, {
      get: (self) => players.get(self)?.rates[name] ?? 1,
      set(self, value) {
        const { rates } = playerOf(self);
        if (rates[name] === Number(value)) return;
        rates[name] = Number(value);
        queueTask(() => self.dispatchEvent(new Event("ratechange")));
      },
    });
  }
}
