// Plays a sound at another rate and the same pitch, as media elements do. It is cut into grains
// that overlap by half, and each is taken from where it fits the one before best (WSOLA).

const HOP_S = 0.02;
const SEARCH_S = 0.01;
// Only every so many samples are compared.
const STRIDE = 4;

/**
 * The start near `wanted` whose wave is most like that at `natural`. All are in samples.
 * @type {(samples: Float32Array, natural: number, wanted: number, rate: number) => number}
 */
function bestFit(samples, natural, wanted, rate) {
  const [reach, length] = [Math.round(SEARCH_S * rate), Math.round(HOP_S * rate)];
  let [best, bestScore] = [wanted, 0];
  for (let start = Math.max(0, wanted - reach); start <= wanted + reach; start++) {
    let score = 0;
    for (let i = 0; i < length; i += STRIDE) score += samples[natural + i] * samples[start + i];
    if (score > bestScore) [best, bestScore] = [start, score];
  }
  return best;
}

export class StretchedSound {
  /** @type {number | undefined} where in the buffer the last grain began, in samples */
  lastStart;

  /**
   * @param {AudioBuffer} buffer
   * @param {AudioNode} outlet
   * @param {number} position in the buffer, in seconds
   */
  constructor(buffer, outlet, position) {
    this.buffer = buffer;
    this.outlet = outlet;
    this.position = position;
    this.nextTime = outlet.context.currentTime;
  }

  /**
   * Schedules the grains that begin within `seconds` from now.
   * @param {number} seconds
   * @param {number} rate
   * @param {boolean} loops
   */
  play(seconds, rate, loops) {
    const { buffer } = this;
    while (this.nextTime < this.outlet.context.currentTime + seconds + HOP_S) {
      if (loops) this.position %= buffer.duration;
      if (this.position < buffer.duration) this.addGrain();
      this.position += HOP_S * rate;
      this.nextTime += HOP_S;
    }
  }

  addGrain() {
    const { buffer, lastStart, nextTime } = this;
    const { sampleRate } = buffer;
    const wanted = Math.round(this.position * sampleRate);
    const natural = (lastStart ?? 0) + Math.round(HOP_S * sampleRate);
    const isFirst = lastStart === undefined;
    const start = isFirst ? wanted : bestFit(buffer.getChannelData(0), natural, wanted, sampleRate);
    this.lastStart = start;
    const grain = new AudioBufferSourceNode(this.outlet.context, { buffer });
    const fade = new GainNode(this.outlet.context, { gain: 0 });
    fade.gain
      .setValueAtTime(isFirst ? 1 : 0, nextTime)
      .linearRampToValueAtTime(1, nextTime + HOP_S)
      .linearRampToValueAtTime(0, nextTime + 2 * HOP_S);
    grain.connect(fade).connect(this.outlet);
    grain.onended = () => fade.disconnect();
    grain.start(nextTime, start / sampleRate, 2 * HOP_S);
  }
}
