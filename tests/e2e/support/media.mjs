// What is really in a picture or a video, as the ffmpeg and ffprobe commands decode it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { open } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { median } from "./statistics.mjs";

export const SAMPLE_RATE = 48_000;

/** Fills gaps with silence, so that a sample's index is its time on the file's clock. */
export const PLACE_BY_TIME = `aresample=${SAMPLE_RATE}:async=1:first_pts=0`;

async function tool(name, args) {
  const options = { encoding: "buffer", maxBuffer: 2 ** 31, timeout: 900_000 };
  return promisify(execFile)(name, ["-v", "error", ...args], options);
}

/** Resolves with the bytes that ffmpeg writes for the given output options. */
export async function decode(file, ...options) {
  const input = ["-nostdin", "-copyts", "-i", path.resolve(file)];
  return (await tool("ffmpeg", [...input, ...options, "-"])).stdout;
}

/** Views decoded bytes as wider numbers. The copy aligns them. */
export function typed(Type, bytes) {
  return new Type(new Uint8Array(bytes).buffer);
}

async function ffprobe(file, ...options) {
  const { stdout } = await tool("ffprobe", [...options, "-of", "json", path.resolve(file)]);
  return JSON.parse(stdout);
}

/** Resolves with `{ video, audio, format, seconds }`; the first three have ffprobe's fields. */
export async function probe(file) {
  const { streams, format } = await ffprobe(file, "-show_streams", "-show_format");
  const stream = (type) => streams.find(({ codec_type }) => codec_type === type);
  return { video: stream("video"), audio: stream("audio"), format, seconds: +format.duration };
}

/** The time of every video frame in seconds, in the order shown. */
export async function frameTimes(file) {
  const entries = ["-select_streams", "v:0", "-show_entries", "packet=pts_time"];
  const { packets } = await ffprobe(file, ...entries);
  return packets.map(({ pts_time }) => +pts_time).sort((a, b) => a - b);
}

/** Asserts that the whole file decodes without a complaint. */
export async function assertPlays(file) {
  const { stderr } = await tool("ffmpeg", [
    "-nostdin",
    "-i",
    path.resolve(file),
    "-f",
    "null",
    "-",
  ]);
  assert.equal(stderr.toString(), "", `${file} does not decode cleanly`);
}

/** The top-level boxes of an MP4, in order. A fast-start file has "moov" before "mdat". */
export async function mp4Boxes(file) {
  const handle = await open(file);
  const header = Buffer.alloc(16);
  const names = [];
  try {
    for (let at = 0; (await handle.read(header, 0, header.length, at)).bytesRead >= 8;) {
      names.push(header.toString("latin1", 4, 8));
      const size = header.readUInt32BE(0);
      at += size === 1 ? Number(header.readBigUInt64BE(8)) : size;
      if (size === 0) break; // This box runs to the end of the file.
    }
  } finally {
    await handle.close();
  }
  return names;
}

function picture(width, height, data) {
  assert.equal(data.length, width * height * 3, "the decoded picture is incomplete");
  return {
    width,
    height,
    data,
    pixel(x, y) {
      assert.ok(x >= 0 && x < width && y >= 0 && y < height, `(${x}, ${y}) is off the picture`);
      const at = (Math.floor(y) * width + Math.floor(x)) * 3;
      return [...data.subarray(at, at + 3)];
    },
  };
}

const RAW_RGB = ["-fps_mode", "passthrough", "-pix_fmt", "rgb24", "-f", "rawvideo"];

async function firstPicture(file, filter) {
  const [{ video }, data] = await Promise.all([
    probe(file),
    decode(file, "-vf", filter, "-frames:v", "1", ...RAW_RGB),
  ]);
  return picture(video.width, video.height, data);
}

/** Resolves with a picture: `{ width, height, data, pixel(x, y) }`. A pixel is `[r, g, b]`. */
export function readPng(file) {
  return firstPicture(file, "null");
}

/** The first picture of a video that is shown at or after a time. */
export function frameAt(file, seconds) {
  return firstPicture(file, `select=gte(t\\,${seconds})`);
}

/** Every frame as a picture with its `seconds`, shrunk without blending to fit in memory. */
export async function videoFrames(file, { width = 32, height = 18 } = {}) {
  const shrink = `format=rgb24,scale=${width}:${height}:flags=neighbor`;
  const [times, data] = await Promise.all([
    frameTimes(file),
    decode(file, "-vf", shrink, ...RAW_RGB),
  ]);
  const size = width * height * 3;
  return times.map((seconds, i) => ({
    seconds,
    ...picture(width, height, data.subarray(i * size, (i + 1) * size)),
  }));
}

/** The largest difference between the channels of two colours. */
export function colourError(actual, expected) {
  return Math.max(...expected.map((value, i) => Math.abs(actual[i] - value)));
}

export function assertColour(actual, expected, tolerance = 4) {
  const message = `the colour is [${actual}], not within ${tolerance} of [${expected}]`;
  assert.ok(colourError(actual, expected) <= tolerance, message);
}

/** Resolves with `{ left, right, seconds }`: samples from -1 to 1, at SAMPLE_RATE. */
export async function audioSamples(file) {
  const bytes = await decode(file, "-vn", "-af", PLACE_BY_TIME, "-ac", "2", "-f", "f32le");
  const pairs = typed(Float32Array, bytes);
  const left = pairs.filter((_, i) => i % 2 === 0);
  const right = pairs.filter((_, i) => i % 2 === 1);
  return { left, right, seconds: left.length / SAMPLE_RATE };
}

/** The samples between two times. */
export function between(samples, fromSeconds, toSeconds) {
  const index = (seconds) => Math.round(seconds * SAMPLE_RATE);
  return samples.subarray(index(fromSeconds), index(toSeconds));
}

export function peak(samples) {
  return samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
}

/** The frequency of a steady tone, by its median period: a busy machine leaves gaps in it. */
export function pitchHz(samples) {
  const level = peak(samples) / 4;
  const rises = [...samples.keys()].filter((i) => samples[i - 1] < level && samples[i] >= level);
  return SAMPLE_RATE / median(rises.slice(1).map((at, i) => at - rises[i]));
}

/** The times in seconds at which the samples exceed a level after 200 ms below it. */
export function onsets(samples, level = 0.1) {
  const times = [];
  let lastLoud = 0;
  samples.forEach((sample, i) => {
    if (Math.abs(sample) <= level) return;
    if (i - lastLoud > SAMPLE_RATE / 5) times.push(i / SAMPLE_RATE);
    lastLoud = i;
  });
  return times;
}
