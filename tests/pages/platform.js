// Tries many features of the web platform, and posts the results. Each feature gives a value that is
// the same in any healthy browser. tests/e2e/support/platform-page.mjs serves it.
export async function tryFeatures(crossSiteUrl) {
  const next = (target, type) =>
    new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
  const message = async (port) => (await next(port, "message")).data;
  const add = (tag, fields) =>
    document.body.appendChild(Object.assign(document.createElement(tag), fields));
  const asked = (request) => next(request, "success").then(() => request.result);
  const inFrame = (fields) => (add("iframe", fields), message(window));
  const matches = (...queries) => queries.filter((query) => matchMedia(query).matches);
  const pixelOf = (canvas) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(canvas, 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data];
  };
  const tell = "<script>parent.postMessage(location.protocol, '*')</script>";

  const features = {
    worker: () => message(new Worker("/worker.js")),
    moduleWorker: () => message(new Worker("/worker.js", { type: "module" })),
    blobWorker: () => message(new Worker(URL.createObjectURL(new Blob(["postMessage(7)"])))),
    nestedWorker: () => message(new Worker("/outer.js")),
    sharedWorker: () =>
      message(Object.assign(new SharedWorker("/shared.js").port, { onmessage() {} })),
    async serviceWorker() {
      navigator.serviceWorker.register("/service.js");
      await next(navigator.serviceWorker, "controllerchange");
      return (await fetch("/from-service-worker")).text();
    },
    async audioWorklet() {
      const context = new OfflineAudioContext(1, 128, 48000);
      await context.audioWorklet.addModule("/audio.js");
      new AudioWorkletNode(context, "half").connect(context.destination);
      return (await context.startRendering()).getChannelData(0)[5];
    },
    paintWorklet: () => CSS.paintWorklet.addModule("/paint.js").then(() => "loaded"),
    sameSiteFrame: () => inFrame({ src: "/frame.html" }),
    crossSiteFrame: () => inFrame({ src: `${crossSiteUrl}/frame.html` }),
    sandboxedFrame: () => inFrame({ sandbox: "allow-scripts", srcdoc: tell }),
    mediaQueries: () =>
      matches(
        ...["(hover: hover)", "(pointer: fine)", "(any-pointer: coarse)", "screen", "print"],
        ...["(prefers-color-scheme: dark)", "(prefers-reduced-motion: reduce)"],
        ...["(forced-colors: active)", "(scripting: enabled)", "(resolution: 1dppx)"],
      ),
    visibility: () => document.visibilityState,
    fullscreen: () => [document.fullscreenEnabled, document.fullscreenElement],
    authentication: async () => (await fetch("/private", { credentials: "omit" })).status,
    async download() {
      add("a", { href: "/report.csv", download: "" }).click();
      return (await fetch("/downloaded")).text();
    },
    async storage() {
      document.cookie = "a=1";
      localStorage.b = sessionStorage.c = "2";
      const opening = indexedDB.open("d");
      opening.onupgradeneeded = () => opening.result.createObjectStore("e").put(3, "f");
      const stored = await asked((await asked(opening)).transaction("e").objectStore("e").get("f"));
      await (await caches.open("g")).put("/h", new Response("4"));
      const file = await (
        await navigator.storage.getDirectory()
      ).getFileHandle("i", { create: true });
      const cached = await (await caches.match("/h")).text();
      const keys = [Object.keys(localStorage), Object.keys(sessionStorage)];
      return [document.cookie, keys, stored, cached, file.name];
    },
    webgl() {
      const gl = add("canvas").getContext("webgl2");
      gl.clearColor(1, 0, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      return pixelOf(gl.canvas);
    },
    async webgpu() {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const context = add("canvas").getContext("webgpu");
      context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      const clear = { view, loadOp: "clear", storeOp: "store", clearValue: [0, 1, 0, 1] };
      encoder.beginRenderPass({ colorAttachments: [clear] }).end();
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
      const kept = context === context.canvas.getContext("webgpu");
      return [context instanceof GPUCanvasContext, kept, context.canvas.getContext("2d")];
    },
    async media() {
      const audio = add("audio", { src: "/beep.wav" });
      await audio.play();
      await next(audio, "ended");
      return audio.duration;
    },
    animation: async () =>
      (await document.body.animate({ opacity: [1, 1] }, 30).finished).playState,
    eventStream: () => message(new EventSource("/events")),
    async upload() {
      const body = new Blob([new Uint8Array(70000).fill(200)]);
      return (await fetch("/size", { method: "POST", body })).text();
    },
    redirect: async () => new URL((await fetch("/moved")).url).pathname,
  };

  const results = {};
  for (const [name, feature] of Object.entries(features)) {
    const late = new Promise((resolve) => setTimeout(resolve, 8000, "FAILED: no answer"));
    const attempt = Promise.resolve().then(feature);
    results[name] = await Promise.race([attempt.catch((error) => `FAILED: ${error}`), late]);
  }
  await fetch("/results", { method: "POST", body: JSON.stringify(results) });
}
