// Scores a recording of tests/pages/clock.html. Also a command: node video-check.mjs FILE
import { fileURLToPath } from "node:url";
import { colourError, decode, frameTimes, onsets, probe, typed } from "./media.mjs";
import { PLACE_BY_TIME, SAMPLE_RATE } from "./media.mjs";
import { median, range, round } from "./statistics.mjs";

const BARS = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 255],
  [128, 128, 128],
];
const CELLS = 20;
const NUMBER_BITS = 16;
const BEEP_LEVEL = 4000;

/** One row of every frame, at a fraction of the height, with one pixel for each cell. */
function decodeRow(file, height, cells, format) {
  const filter = `crop=iw:2:0:ih*${height},format=${format},scale=${cells}:1:flags=neighbor`;
  return decode(file, "-fps_mode", "passthrough", "-vf", filter, "-f", "rawvideo");
}

/** What the top row of each frame says: the page's frame number, and whether the flash is lit. */
async function readFrames(file) {
  const rows = await decodeRow(file, 0.05, CELLS, "gray");
  return Array.from({ length: rows.length / CELLS }, (_, frame) => {
    const isLit = (cell) => rows[frame * CELLS + cell] > 128;
    let number = 0;
    for (let bit = 0; bit < NUMBER_BITS; bit++) number |= isLit(bit) << bit;
    return { number, flash: isLit(CELLS - 1) };
  });
}

async function scoreSound(file, flashes) {
  const bytes = await decode(file, "-vn", "-af", PLACE_BY_TIME, "-ac", "1", "-f", "s16le");
  const samples = typed(Int16Array, bytes);
  const beeps = onsets(samples, BEEP_LEVEL);
  const smaller = (a, b) => (Math.abs(b) < Math.abs(a) ? b : a);
  const offsetsMs = beeps
    .map((beep) => round(1000 * flashes.map((flash) => beep - flash).reduce(smaller, Infinity)))
    .filter((offset) => Math.abs(offset) < 500);
  const score = { audioSeconds: round(samples.length / SAMPLE_RATE, 3), beeps: beeps.length };
  if (offsetsMs.length === 0) return score;
  const fifth = Math.ceil(offsetsMs.length / 5);
  return {
    ...score,
    syncMs: { median: median(offsetsMs), ...range(offsetsMs) },
    driftMs: median(offsetsMs.slice(-fifth)) - median(offsetsMs.slice(0, fifth)),
  };
}

/**
 * Resolves with codecs, sizes and counts, and with:
 * - `distinctFps`: different page frames in the video, per second
 * - `pageFps`: frames that the page drew while it was recorded, per second
 * - `backwards`: how often the frame number went down
 * - `colourError`: the largest error of a colour bar in 8-bit levels, decoded as the tags say
 * - `syncMs`: beep time minus flash time (positive: the sound is late), as `{ median, min, max }`
 * - `driftMs`: how much later the sound is in the last fifth of the video than in the first
 */
export async function scoreVideo(file) {
  const [{ video, audio, format }, times, frames, bars] = await Promise.all([
    probe(file),
    frameTimes(file),
    readFrames(file),
    decodeRow(file, 0.95, BARS.length, "rgb24"),
  ]);
  // The page's counter starts again after 18 minutes.
  let laps = 0;
  const numbers = frames.map(({ number }, i) => {
    if (frames[i - 1]?.number - number > 2 ** (NUMBER_BITS - 1)) laps++;
    return number + laps * 2 ** NUMBER_BITS;
  });
  const flashes = times.filter((_, i) => i > 0 && frames[i]?.flash && !frames[i - 1].flash);
  const gaps = times.slice(1).map((time, i) => time - times[i]);
  const seconds = times.at(-1) - times[0] + median(gaps);
  const middleBars = bars.subarray(Math.floor(frames.length / 2) * BARS.length * 3);
  const spread = (values) => range(values).max - range(values).min;
  return {
    video: video.codec_name,
    audio: audio?.codec_name ?? null,
    size: `${video.width}x${video.height}`,
    bytes: +format.size,
    seconds: round(seconds, 3),
    frames: frames.length,
    constantRate: spread(gaps) < 0.0015,
    distinctFps: round(new Set(numbers).size / seconds, 1),
    pageFps: round((spread(numbers) + 1) / seconds, 1),
    backwards: numbers.filter((number, i) => i > 0 && number < numbers[i - 1]).length,
    colourError: colourError(middleBars, BARS.flat()),
    flashes: flashes.length,
    ...(audio && (await scoreSound(file, flashes))),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(JSON.stringify(await scoreVideo(process.argv[2])));
}
