// Every sound is an oscillator. All are in A minor pentatonic, so any play makes a tune.
import { events, game, WIDTH } from "./game.js";

const SCALE = [0, 3, 5, 7, 10];
const BASS_LINE = [0, -2, -4, -1];
const ARPEGGIO = [5, 7, 8, 10, 8, 7, 8, 7];
const BEAT = 0.25;

const audio = new AudioContext();
const mix = new GainNode(audio, { gain: 0.7 });
const echo = new DelayNode(audio, { delayTime: BEAT * 1.5 });
mix.connect(audio.destination);
mix
  .connect(echo)
  .connect(new GainNode(audio, { gain: 0.25 }))
  .connect(mix);

/** The frequency of a step of the scale, counted from the A at 110 Hz. */
function pitch(degree) {
  const octave = Math.floor(degree / SCALE.length);
  return 110 * 2 ** (octave + SCALE[degree - octave * SCALE.length] / 12);
}

/** Plucks a note, heard from the side of the screen that `x` is on. */
function pluck(
  degree,
  { volume, seconds, type = "sine", to, x = WIDTH / 2, at = audio.currentTime },
) {
  const tone = new OscillatorNode(audio, { type, frequency: pitch(degree) });
  const envelope = new GainNode(audio, { gain: 0 });
  const place = new StereoPannerNode(audio, { pan: 1.4 * (x / WIDTH - 0.5) });
  if (to !== undefined) tone.frequency.setTargetAtTime(pitch(to), at, seconds / 3);
  envelope.gain.setValueAtTime(0, at).linearRampToValueAtTime(volume, at + 0.005);
  envelope.gain.exponentialRampToValueAtTime(0.001, at + seconds);
  tone.connect(envelope).connect(place).connect(mix);
  tone.onended = () => place.disconnect(); // Otherwise it is mixed until it is collected.
  tone.start(at);
  tone.stop(at + seconds);
}

function playBeat(beat) {
  const at = beat * BEAT;
  const root = BASS_LINE[Math.floor(beat / ARPEGGIO.length) % BASS_LINE.length];
  pluck(root + ARPEGGIO[beat % ARPEGGIO.length], { volume: 0.07, seconds: 0.5, at });
  if (beat % 2 === 0) pluck(root, { volume: 0.26, seconds: 0.7, type: "triangle", at });
}

// Notes are scheduled a little ahead on the audio clock, which a busy page cannot make stumble.
let nextBeat = 0;
setInterval(() => {
  nextBeat = Math.max(nextBeat, Math.ceil(audio.currentTime / BEAT));
  for (; nextBeat * BEAT < audio.currentTime + 0.3; nextBeat++) {
    if (game.phase === "playing") playBeat(nextBeat);
  }
}, 100);

const SOUNDS = {
  start: () => audio.resume(),
  shot: ({ x }) => pluck(15, { volume: 0.04, seconds: 0.09, type: "triangle", to: 6, x }),
  hit: ({ x }) => pluck(8, { volume: 0.12, seconds: 0.12, type: "triangle", x }),
  shatter: ({ x }) => pluck(10 + (game.streak % 8), { volume: 0.24, seconds: 0.9, x }),
  catch: ({ x }) => pluck(18, { volume: 0.12, seconds: 0.3, to: 20, x }),
  breach: ({ x }) => pluck(2, { volume: 0.3, seconds: 0.7, type: "sawtooth", to: -8, x }),
};

for (const [type, play] of Object.entries(SOUNDS)) {
  events.addEventListener(type, ({ detail }) => play(detail));
}
