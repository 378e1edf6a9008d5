// One job for both tools: open `url`, await `expression` while making the video `record`, then
// take the picture `screenshot` of the whole page, or `view` of the window. Each resolves with the figures of `measure`, and with the
// expression's `result` and the `finishSeconds` from there to the exit.
import { readFileSync } from "node:fs";
import path from "node:path";
import { PAGES, ROOT, serve, TABCAP } from "../../e2e/support/index.mjs";
import { measure } from "./measure.mjs";
import { browserPath, peerNode, peerPackages } from "./peers.mjs";

const RESULT_LINE = "[log] result ";

async function measureJob(program, args) {
  const figures = await measure(program, args);
  const line = figures.lines.find(({ text }) => text.startsWith(RESULT_LINE));
  if (!line) throw new Error(`${program} logged no result:\n${figures.stdout}`);
  const result = Number(line.text.slice(RESULT_LINE.length));
  return { ...figures, result, finishSeconds: figures.seconds - line.seconds };
}

export function withTabcap(job) {
  const { url, expression, record, fps, screenshot, view, size = [1280, 720] } = job;
  const takeView = `await (await import("tabcap")).page.screenshot({ out: ${JSON.stringify(view)} });`;
  return measureJob(TABCAP, [
    ...["--browser-path", browserPath(), "--url", url, "--viewport", size.join("x")],
    ...(record ? ["--record", record] : []),
    ...(fps ? ["--record-fps", fps] : []),
    ...(screenshot ? ["--screenshot", screenshot] : []),
    `console.log("result", await (${expression})); ${view ? takeView : ""}`,
  ]);
}

/** Chromium now and then crashes as Puppeteer stops a recording. That turn is taken again. */
export async function withPuppeteer(job, retries = 2) {
  try {
    return await measureJob(peerNode(), [
      path.join(ROOT, "tests/bench/support/puppeteer-job.mjs"),
      JSON.stringify({ ...job, packages: peerPackages(), browserPath: browserPath() }),
    ]);
  } catch (error) {
    if (!retries || !error.message.includes("TargetCloseError")) throw error;
    console.log("Puppeteer lost its browser; it gets another turn.");
    return withPuppeteer(job, retries - 1);
  }
}

/** Serves tests/pages/clock.html at "/", and any `more` routes. */
export function serveClock(more = {}) {
  return serve({ "/": readFileSync(path.join(PAGES, "clock.html")), ...more });
}
