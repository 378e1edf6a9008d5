// What a whole bundle costs, beside a plain --record of the same ten seconds.
import path from "node:path";
import { atLeast, atMost, inTurns, measure, ratio, scoreVideo } from "./support/index.mjs";
import { scratch, serveClock, TABCAP, Table } from "./support/index.mjs";

const SCRIPT = `await new Promise((done) => setTimeout(done, 10_000)); console.log("ended");`;

const server = await serveClock();

async function capture(option, name, videoName) {
  const cwd = scratch();
  const figures = await measure(TABCAP, ["--url", server.url, option, name, SCRIPT], { cwd });
  const ended = figures.lines.find(({ text }) => text === "[log] ended");
  const { distinctFps } = await scoreVideo(path.join(cwd, videoName));
  return { ...figures, distinctFps, finishSeconds: figures.seconds - ended.seconds };
}

const { ours, peer } = await inTurns(3, {
  ours: () => capture("--evidence", "out", "out/video.mp4"),
  peer: () => capture("--record", "a.mp4", "a.mp4"),
});

const table = new Table("A 10 s bundle at 1280x720", "--record");
const both = (field) => ({ ours: ours[field], peer: peer[field] });
table.add("distinct frames", { ...both("distinctFps"), unit: "/s", target: ratio(atLeast(0.9)) });
table.add("script's end to exit", { ...both("finishSeconds"), unit: "s", target: atMost(3) });
table.add("CPU, whole machine", { ...both("cpuSeconds"), unit: "s" });
table.add("own memory", { ...both("peakRssMb"), unit: "MB" });
table.print();
await server.close();
