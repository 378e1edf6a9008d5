// A site that tries many features of the web platform, and posts what each of them gave.
import { readFileSync } from "node:fs";
import path from "node:path";
import { PAGES } from "./paths.mjs";
import { serve } from "./server.mjs";

/** A tenth of a second of silence, as 8-bit mono at 8 kHz. */
function silentWav() {
  const file = Buffer.alloc(844, 128);
  file.write("RIFF....WAVEfmt ....................data");
  const WORDS = { 4: 836, 16: 16, 20: 0x10001, 24: 8000, 28: 8000, 32: 0x80001, 40: 800 };
  for (const [at, word] of Object.entries(WORDS)) file.writeUInt32LE(word, Number(at));
  return file;
}

/** The server of `serve`, with `results`: a promise of what the first visitor posts. */
export async function servePlatformPage() {
  let report, downloaded;
  const results = new Promise((resolve) => (report = resolve));
  const download = new Promise((resolve) => (downloaded = resolve));
  const site = await serve({
    "/": () => `<!doctype html><body><script>
      const done = import("/platform.js").then((m) => m.tryFeatures("${site.crossSiteUrl}"))</script>`,
    "/platform.js": readFileSync(path.join(PAGES, "platform.js")),
    "/worker.js": "postMessage(typeof importScripts)",
    "/outer.js": "new Worker('/worker.js').onmessage = (event) => postMessage([event.data])",
    "/shared.js": "onconnect = (event) => event.ports[0].postMessage('shared')",
    "/service.js": `onactivate = () => clients.claim();
      onfetch = (event) => {
        if (event.request.url.endsWith("/from-service-worker"))
          event.respondWith(new Response("made up"));
      }`,
    "/audio.js": `registerProcessor("half", class extends AudioWorkletProcessor {
      process(inputs, outputs) { outputs[0][0].fill(0.5); return true } })`,
    "/paint.js": "registerPaint('none', class { paint() {} })",
    "/frame.html": "<script>parent.postMessage(location.hostname, '*')</script>",
    "/private": { status: 401, headers: { "www-authenticate": 'Basic realm="shop"' } },
    "/report.csv": () => (downloaded("asked for"), "a,b"),
    "/downloaded": () => download,
    "/beep.wav": silentWav(),
    "/events": { headers: { "content-type": "text/event-stream" }, body: "data: tick\n\n" },
    "/size": ({ body }) => `${body.length} bytes of ${body[69999]}`,
    "/moved": { status: 302, headers: { location: "/worker.js" } },
    "/results": ({ body }) => (report(JSON.parse(body)), ""),
  });
  return { ...site, results };
}
