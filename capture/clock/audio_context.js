// Web Audio in step. The page's AudioContext is really an OfflineAudioContext, which is rendered up
// to each step's time and suspended there. Its destination is a node of ours, whose samples two
// analysers hand out: they need no worklet, which a page's security policy could refuse.
import { patchAccessor } from "./patch.js";
import { afterTasks, Promise, queueTask, scope } from "./real_time.js";
import { time } from "./time.js";
import { noteUnfollowed } from "./unfollowed.js";

// As STEP_SOUND_RATE in step.h.
export const OUTPUT_RATE = 48000;
const QUANTUM = 128;
// An analyser holds the last 32,768 samples, and a context may have 16 times our rate.
const TAP_SAMPLES = 32768;
const CHUNK_SAMPLES = 1600;
// An offline context has its length from the start. Memory is taken only for what is rendered.
const CONTEXT_SAMPLES = 2 * 3600 * OUTPUT_RATE;
// The resampler looks this far to each side.
const MARGIN = 2;

const offline = scope.OfflineAudioContext;
const { suspend: suspendAt, resume: resumeRendering, startRendering } = offline?.prototype ?? {};

/** @type {Set<Renderer>} those that are running */
const runningRenderers = new Set();
/** @type {WeakMap<object, Renderer>} */
const renderers = new WeakMap();
const tapBuffer = new Float32Array(offline ? TAP_SAMPLES : 0);

/** The part of a context that its page does not see. */
class Renderer {
  state = "running";
  /** In the context's samples: how far it has been heard, and how far rendered. */
  position = 0;
  rendered = 0;

  /** @param {BaseAudioContext} context */
  constructor(context) {
    this.context = context;
    this.output = new GainNode(context, { channelCount: 2, channelCountMode: "explicit" });
    const splitter = this.output.connect(new ChannelSplitterNode(context, { numberOfOutputs: 2 }));
    this.taps = [0, 1].map((channel) => {
      const tap = new AnalyserNode(context, { fftSize: TAP_SAMPLES });
      splitter.connect(tap, channel).connect(context.destination);
      return tap;
    });
    Object.setPrototypeOf(this.output, AudioDestinationNode.prototype);
    Object.defineProperty(this.output, "maxChannelCount", { value: 2 });
    context.addEventListener("statechange", (event) => {
      if (event.isTrusted) event.stopImmediatePropagation();
    });
    renderers.set(context, this);
    runningRenderers.add(this);
    this.announceState();
  }

  announceState() {
    queueTask(() => this.context.dispatchEvent(new Event("statechange")));
  }

  /** @param {string} state */
  async enter(state) {
    if (this.state === "closed") {
      throw new DOMException("The AudioContext is closed.", "InvalidStateError");
    }
    if (state !== this.state) this.announceState();
    this.state = state;
    if (state === "running") runningRenderers.add(this);
    else runningRenderers.delete(this);
    await afterTasks();
  }

  /** @param {number} sample */
  async renderTo(sample) {
    const end = Math.ceil(sample / QUANTUM) * QUANTUM;
    if (end <= this.rendered) return;
    // The browser rounds up to a whole quantum.
    const suspended = suspendAt.call(this.context, (end - QUANTUM / 2) / this.context.sampleRate);
    const started = (this.rendered ? resumeRendering : startRendering).call(this.context);
    await Promise.race([suspended, started.then(() => suspended)]);
    this.rendered = end;
  }

  /**
   * Plays `count` samples of the output's rate, and adds them to `mix` if there is one.
   * @param {number} count
   * @param {Float32Array[]} [mix] left and right
   */
  async play(count, mix) {
    const ratio = this.context.sampleRate / OUTPUT_RATE;
    const from = this.position;
    this.position += count * ratio;
    await this.renderTo(this.position + MARGIN);
    if (!mix) return;
    this.taps.forEach((tap, channel) => {
      tap.getFloatTimeDomainData(tapBuffer);
      const first = from - (this.rendered - TAP_SAMPLES);
      for (let i = 0; i < count; i++) mix[channel][i] += sampleAt(first + i * ratio);
    });
  }
}

/**
 * Between two samples of `tapBuffer`, a Catmull-Rom curve.
 * @param {number} position
 */
function sampleAt(position) {
  const index = Math.floor(position);
  const t = position - index;
  const [a, b] = [tapBuffer[index - 1], tapBuffer[index]];
  const [c, d] = [tapBuffer[index + 1], tapBuffer[index + 2]];
  return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

/**
 * @param {number} count of samples
 * @param {boolean} wanted
 * @returns {Promise<string | undefined>} if wanted and not silent, both channels' floats in base64
 */
export async function renderSound(count, wanted) {
  if (runningRenderers.size === 0) return undefined;
  const mix = wanted ? new Float32Array(2 * count) : undefined;
  for (const renderer of [...runningRenderers]) {
    try {
      for (let done = 0; done < count; done += CHUNK_SAMPLES) {
        const channels = mix && [mix.subarray(done), mix.subarray(count + done)];
        await renderer.play(Math.min(CHUNK_SAMPLES, count - done), channels);
      }
    } catch {
      runningRenderers.delete(renderer);
      noteUnfollowed("an AudioContext that ran out of room, and fell silent");
    }
  }
  if (!mix?.some((sample) => sample !== 0)) return undefined;
  const bytes = /** @type {any} */ (new Uint8Array(mix.buffer));
  return bytes.toBase64();
}

/**
 * A node that stands for one which only a real context has.
 * @type {(context: BaseAudioContext, kind: Function, members: object) => GainNode}
 */
export function standInNode(context, kind, members) {
  const node = Object.setPrototypeOf(new GainNode(context), kind.prototype);
  for (const [name, value] of Object.entries(members)) Object.defineProperty(node, name, { value });
  return node;
}

/** @type {(context: BaseAudioContext, kind: Function, members: object) => GainNode} */
function silentStreamNode(context, kind, members) {
  noteUnfollowed("a MediaStream in Web Audio, which is silent");
  return standInNode(context, kind, members);
}

/** @type {(context: object) => Renderer} */
const rendererOf = (context) => /** @type {Renderer} */ (renderers.get(context));

export function installAudioContext() {
  const base = BaseAudioContext.prototype;
  const members = { destination: "output", state: "state" };
  for (const [name, member] of Object.entries(members)) {
    const native = Object.getOwnPropertyDescriptor(base, name)?.get;
    patchAccessor(base, name, {
      get: (self) => /** @type {any} */ (renderers.get(self))?.[member] ?? native?.call(self),
    });
  }

  // No subclass of OfflineAudioContext, or libraries would treat it as one.
  class AudioContext extends BaseAudioContext {
    // @ts-expect-error: the object is made by another constructor
    constructor({ sampleRate = OUTPUT_RATE } = {}) {
      const context = Reflect.construct(offline, [1, CONTEXT_SAMPLES, sampleRate], new.target);
      new Renderer(context);
      return context;
    }
    get baseLatency() {
      return 0;
    }
    get outputLatency() {
      return 0;
    }
    get sinkId() {
      return "";
    }
    async setSinkId() {}
    resume() {
      return rendererOf(this).enter("running");
    }
    suspend() {
      return rendererOf(this).enter("suspended");
    }
    close() {
      return rendererOf(this).enter("closed");
    }
    getOutputTimestamp() {
      return { contextTime: this.currentTime, performanceTime: time.nowMs };
    }
    /** @param {HTMLMediaElement} mediaElement */
    createMediaElementSource(mediaElement) {
      return new scope.MediaElementAudioSourceNode(this, { mediaElement });
    }
    /** @param {MediaStream} mediaStream */
    createMediaStreamSource(mediaStream) {
      return new scope.MediaStreamAudioSourceNode(this, { mediaStream });
    }
    createMediaStreamDestination() {
      return new scope.MediaStreamAudioDestinationNode(this);
    }
  }
  scope.AudioContext = AudioContext;

  for (const name of ["MediaStreamAudioSourceNode", "MediaStreamAudioDestinationNode"]) {
    scope[name] = new Proxy(scope[name], {
      construct: (kind, [context, options]) =>
        silentStreamNode(context, kind, { ...options, stream: new MediaStream() }),
    });
  }
}
