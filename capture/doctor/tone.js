// The doctor's second script: plays a quiet tone, for half a second by the sound's own clock.

const audio = new AudioContext();
const tone = new OscillatorNode(audio);
tone.connect(new GainNode(audio, { gain: 0.05 })).connect(audio.destination);
tone.start();
tone.stop(0.5);

// A browser that may not play never ends the tone.
await new Promise((resolve) => {
  tone.onended = resolve;
  setTimeout(resolve, 5000);
});

export {};
