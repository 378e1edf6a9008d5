// Small traces, profiles and HAR files whose right answers follow from how they are built.
import path from "node:path";
import { runOk } from "./command.mjs";
import { scratch } from "./scratch.mjs";

export const START_US = 1e9;

/** Saves text, bytes or a value as JSON, and returns the path. */
export function saved(content, name = "file.json") {
  const raw = typeof content === "string" || Buffer.isBuffer(content);
  return path.join(scratch({ [name]: raw ? content : JSON.stringify(content) }), name);
}

/** Resolves with the whole JSON summary of a file. */
export async function summaryOf(kind, file, ...flags) {
  return (await runOk([kind, "summary", file, "--json", "--top", "0", ...flags])).json;
}

/**
 * A profile with a sample for each millisecond of `[["outer@src/a.js:3", "inner"], ms]`.
 * A frame with no place is the browser's own.
 */
export function profileOf(stacks) {
  const nodes = [{ id: 1, callFrame: { functionName: "(root)" } }];
  const ids = new Map();
  const samples = stacks.flatMap(([stack, ms]) => {
    let id = 1;
    for (const label of stack) {
      const key = `${id} ${label}`;
      const [, functionName, place, line] = label.match(/^(.*?)(?:@(.*):(\d+))?$/s);
      const url = place && new URL(place, "http://localhost:5173").href;
      const callFrame = { functionName, url, lineNumber: line && line - 1, columnNumber: 9 };
      if (!ids.has(key)) ids.set(key, nodes.push({ id: nodes.length + 1, parent: id, callFrame }));
      id = ids.get(key);
    }
    return Array(ms).fill(id);
  });
  const timeDeltas = samples.map((_, i) => (i ? 1000 : 0));
  const endTime = START_US + samples.length * 1000;
  return { nodes, startTime: START_US, endTime, samples, timeDeltas };
}

/** A trace event on the page's main thread, `atMs` after the start. */
export function event(name, ph, atMs, fields = {}) {
  return { args: {}, name, ph, pid: 10, tid: 11, ts: START_US + atMs * 1000, ...fields };
}

export function span(name, atMs, ms, fields = {}) {
  return event(name, "X", atMs, { dur: ms * 1000, ...fields });
}

/** The events that carry a profile, which starts with the trace. */
export function sampleEvents({ nodes, samples, timeDeltas }, { id = "0x1", source } = {}) {
  const data = { cpuProfile: { nodes, samples }, timeDeltas };
  return [
    event("Profile", "P", 0, { id, args: { data: { source } } }),
    event("ProfileChunk", "P", 0, { id, tid: 99, args: { data } }),
  ];
}

/** A list of trace events that starts by naming the page. */
export function traceOf(events) {
  const frames = [{ frame: "MAIN", processId: 10, url: "http://localhost:5173/" }];
  return [
    event("thread_name", "M", 0, { args: { name: "CrRendererMain" } }),
    event("TracingStartedInBrowser", "I", 0, { pid: 1, args: { data: { frames } } }),
    ...events,
  ];
}
