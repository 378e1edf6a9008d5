// What the browser does for the page in the background, such as decoding. The clock waits for it,
// so that it takes no page time on any machine. Requests are waited for in loads.c.
import { patchMethod } from "./patch.js";
import { afterTasks, Promise, scope, settlesWithin } from "./real_time.js";
import { noteUnfollowed } from "./unfollowed.js";

/** For each global, the methods whose promises count. Those of a prototype follow a dot. */
const BACKGROUND_METHODS = {
  globalThis: "createImageBitmap",
  WebAssembly: "compile instantiate compileStreaming instantiateStreaming",
  Response: ".arrayBuffer .blob .bytes .formData .json .text",
  Blob: ".arrayBuffer .bytes .text",
  HTMLImageElement: ".decode",
  ImageDecoder: ".decode",
  OffscreenCanvas: ".convertToBlob",
  BaseAudioContext: ".decodeAudioData",
  Worklet: ".addModule",
  FontFace: ".load",
  FontFaceSet: ".load",
  CacheStorage: ".open .match",
  Cache: ".match .put .add .addAll",
  SubtleCrypto: ".digest .encrypt .decrypt .sign .verify .importKey .generateKey .deriveKey",
  GPU: ".requestAdapter",
  GPUAdapter: ".requestDevice",
  GPUDevice: ".createRenderPipelineAsync .createComputePipelineAsync",
  GPUBuffer: ".mapAsync",
};
// Frameworks hand their work from task to task, as React does from a render to its effects.
const SETTLING_TASKS = 4;

/** @type {Set<Promise<unknown>>} */
const backgroundWork = new Set();

export const hasBackgroundWork = () => backgroundWork.size > 0;

/**
 * @template T
 * @param {Promise<T>} promise
 * @returns {Promise<T>} one to hand on, whose rejection still counts as unhandled
 */
export function waitForWork(promise) {
  backgroundWork.add(promise);
  return promise.finally(() => backgroundWork.delete(promise));
}

/** @type {(target: EventTarget, ...types: string[]) => Promise<unknown>} */
export const nextEvent = (target, ...types) =>
  new Promise((resolve) => {
    const heard = new AbortController();
    for (const type of types) {
      target.addEventListener(type, () => resolve(heard.abort()), { signal: heard.signal });
    }
  });

export async function drainTasks() {
  for (let i = 0; i < SETTLING_TASKS; i++) await afterTasks();
}

/**
 * What outlasts the limit is not waited for again.
 * @param {number} limitMs
 * @returns {Promise<boolean>} whether there was anything to wait for
 */
export async function finishBackgroundWork(limitMs) {
  await drainTasks();
  if (!hasBackgroundWork()) return false;
  if (!(await settlesWithin(Promise.allSettled(backgroundWork), limitMs))) {
    backgroundWork.clear();
    noteUnfollowed("loading or decoding that took over 5 seconds");
  }
  return true;
}

/** @type {(owner: any, name: string, ...types: string[]) => void} */
function waitForEventAfter(owner, name, ...types) {
  patchMethod(owner?.prototype, name, (native, self, values) => {
    const result = native.apply(self, values);
    waitForWork(nextEvent(result ?? self, ...types));
    return result;
  });
}

export function installBackgroundWork() {
  for (const [global, methods] of Object.entries(BACKGROUND_METHODS)) {
    for (const method of methods.split(" ")) {
      const owner = method.startsWith(".") ? scope[global]?.prototype : scope[global];
      patchMethod(owner, method.replace(".", ""), (native, self, values) =>
        waitForWork(native.apply(self, values)),
      );
    }
  }
  waitForEventAfter(scope.IDBFactory, "open", "success", "error", "blocked");
  waitForEventAfter(scope.IDBDatabase, "transaction", "complete", "abort");
  for (const form of ["ArrayBuffer", "DataURL", "Text"]) {
    waitForEventAfter(scope.FileReader, `readAs${form}`, "loadend");
  }
}
