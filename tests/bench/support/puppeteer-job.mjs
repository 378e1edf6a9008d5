// Does with Puppeteer what one tabcap command does: launch, load, run a script, capture, close.
// Takes the job as JSON. It imports nothing of the harness, so that only Puppeteer is timed.
import { createRequire } from "node:module";
import path from "node:path";

const { packages, browserPath, url, expression, record, screenshot, view, size } = JSON.parse(
  process.argv[2],
);
const puppeteer = createRequire(path.join(packages, "package.json"))("puppeteer-core");

const [width, height] = size ?? [1280, 720];
// Without these limits Chromium shrinks the video to fit 800x600.
const video = { path: record, audio: true, frameRate: 60, maxWidth: width, maxHeight: height };

const browser = await puppeteer.launch({
  executablePath: browserPath,
  defaultViewport: { width, height },
  protocolTimeout: 600_000,
  ignoreDefaultArgs: ["--mute-audio"],
  args: [
    "--autoplay-policy=no-user-gesture-required",
    "--disable-component-update",
    "--disable-quic",
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ],
});
try {
  const [page] = await browser.pages();
  await page.goto(url);
  const recorder = record && (await page.record(video));
  console.log(`[log] result ${await page.evaluate(expression)}`);
  if (recorder) await recorder.stop();
  if (view) await page.screenshot({ path: view });
  if (screenshot) await page.screenshot({ path: screenshot, fullPage: true });
} finally {
  await browser.close();
}
