// The sound of a <video> or <audio> element: its file, decoded whole and played through Web Audio.
import { OUTPUT_RATE, standInNode } from "./audio_context.js";
import { waitForWork } from "./background_work.js";
import { scope, settlesWithin } from "./real_time.js";
import { StretchedSound } from "./time_stretch.js";
import { noteUnfollowed } from "./unfollowed.js";

// Decoded, a minute takes 23 MB.
const LONGEST_MEDIA_S = 20 * 60;
const DECODE_PATIENCE_MS = 20000;
const KEPT_SOUNDS = 32;

const fetchFile = scope.fetch?.bind(scope);
/** @type {Map<string, Promise<AudioBuffer | undefined>>} the latest last */
const decodedSounds = new Map();
/** @type {AudioContext | undefined} for elements that the page has not taken into its own */
let speakers;

/** @type {(element: any, url: string) => Promise<AudioBuffer | undefined>} */
async function decodeSound(element, url) {
  if (!(element.duration <= LONGEST_MEDIA_S)) {
    return void noteUnfollowed("the sound of media that is live or over 20 minutes long");
  }
  const credentials = element.crossOrigin === "use-credentials" ? "include" : "same-origin";
  try {
    const bytes = await (await fetchFile(url, { credentials })).arrayBuffer();
    return await new OfflineAudioContext(2, 1, OUTPUT_RATE).decodeAudioData(bytes);
  } catch {
    noteUnfollowed("the sound of media that is streamed, or from another origin without CORS");
  }
}

/** @typedef {{ source: AudioBufferSourceNode | StretchedSound, volume: GainNode }} Playing */

export class MediaSound {
  url = "";
  /** @type {AudioBuffer | undefined} */
  buffer;
  /** @type {Promise<unknown> | undefined} */
  loading;
  /** @type {AudioNode | undefined} from createMediaElementSource */
  outlet;
  /** @type {Playing | undefined} */
  playing;

  /** @param {HTMLMediaElement} element */
  constructor(element) {
    this.element = element;
  }

  /** @returns {Promise<unknown> | undefined} while it is being decoded */
  load() {
    const element = /** @type {any} */ (this.element);
    const url = element.currentSrc;
    if (url === this.url) return this.loading;
    if (element.readyState < element.HAVE_CURRENT_DATA) return;
    // A muted video is most often a decoration, whose file need not be read twice.
    if (element.muted || element.webkitAudioDecodedByteCount === 0) return;
    this.url = url;
    this.buffer = undefined;
    const decoded = decodedSounds.get(url) ?? decodeSound(element, url);
    decodedSounds.delete(url);
    decodedSounds.set(url, decoded);
    const [oldest] = decodedSounds.keys();
    if (decodedSounds.size > KEPT_SOUNDS) decodedSounds.delete(oldest);
    const keep = (/** @type {AudioBuffer | undefined} */ buffer) => {
      if (this.url === url) this.buffer = buffer;
    };
    this.loading = waitForWork(settlesWithin(decoded.then(keep), DECODE_PATIENCE_MS)).then(
      () => (this.loading = undefined),
    );
    return this.loading;
  }

  /**
   * Starts at `position` unless it is playing already, and takes on the element's settings.
   * @param {number} position in seconds, as is `length`
   * @param {number} rate
   * @param {number} length of the step
   */
  play(position, rate, length) {
    const { element, buffer } = this;
    if (!buffer || element.currentSrc !== this.url) return;
    const stretches = rate !== 1 && element.preservesPitch;
    if (stretches !== this.playing?.source instanceof StretchedSound) this.stop();
    const { source, volume } = (this.playing ??= this.start(buffer, position, stretches));
    volume.gain.value = element.muted ? 0 : element.volume;
    if (source instanceof StretchedSound) return source.play(length, rate, element.loop);
    source.loop = element.loop;
    source.playbackRate.value = rate;
  }

  /** @type {(buffer: AudioBuffer, position: number, stretches: boolean) => Playing} */
  start(buffer, position, stretches) {
    const outlet = this.outlet ?? (speakers ??= new AudioContext()).destination;
    const volume = new GainNode(outlet.context);
    volume.connect(outlet);
    if (stretches) return { source: new StretchedSound(buffer, volume, position), volume };
    const source = new AudioBufferSourceNode(outlet.context, { buffer });
    source.connect(volume);
    source.start(0, position);
    return { source, volume };
  }

  stop() {
    if (this.playing?.source instanceof AudioBufferSourceNode) this.playing.source.stop();
    this.playing?.volume.disconnect();
    this.playing = undefined;
  }
}

/** @param {(element: HTMLMediaElement) => MediaSound} soundOf */
export function installMediaSound(soundOf) {
  scope.MediaElementAudioSourceNode = new Proxy(MediaElementAudioSourceNode, {
    construct(kind, [context, { mediaElement }]) {
      const sound = soundOf(mediaElement);
      if (sound.outlet) {
        throw new DOMException("The element has a source node already.", "InvalidStateError");
      }
      sound.stop();
      return (sound.outlet = standInNode(context, kind, { mediaElement }));
    },
  });
}
