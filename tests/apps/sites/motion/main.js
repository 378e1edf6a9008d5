// GSAP fills the page in a second. Howler and Tone.js each play on cue.
import gsap from "gsap";
import { Howl } from "howler";
import * as Tone from "tone";

const beep = { src: ["/beep.wav"], volume: 0.5 };
const sounds = [new Howl(beep), new Howl({ ...beep, html5: true })];

export async function perform() {
  await Tone.start();
  const envelope = { attack: 0.001, release: 0.01, sustain: 1 };
  const synth = new Tone.Synth({ oscillator: { type: "sine" }, envelope, volume: -6 });
  synth.toDestination();
  Tone.getTransport().schedule((time) => synth.triggerAttackRelease(440, 0.15, time), 1.4);
  Tone.getTransport().start();
  await gsap
    .timeline()
    .to("#bar", { width: "100%", duration: 1, ease: "none" })
    .call(() => sounds[0].play(), [], 0.51)
    .call(() => sounds[1].play(), [], 1.01)
    .set({}, {}, 2);
}
