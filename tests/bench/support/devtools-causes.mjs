// Prints the causes that DevTools' trace engine finds, in the shape that comparableCauses gives to
// ours. Usage: node devtools-causes.mjs FOLDER TRACE, where FOLDER has @paulirish/trace_engine.
import { readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";

const [folder, file] = process.argv.slice(2);
const engine = path.resolve(folder, "node_modules/@paulirish/trace_engine");
await import(`${engine}/analyze-trace.mjs`); // It supplies DOMRect.
const Trace = await import(`${engine}/models/trace/trace.js`);

const bytes = readFileSync(file);
const json = JSON.parse(file.endsWith(".gz") ? gunzipSync(bytes) : bytes);
const model = Trace.TraceModel.Model.createWithAllHandlers();
await model.parse(json.traceEvents ?? json, {
  metadata: json.metadata,
  resolveSourceMap: async ({ cachedRawSourceMap }) =>
    cachedRawSourceMap && { json: () => cachedRawSourceMap, mappings: () => [] },
});
const { data, insights } = model.parsedTrace();

const ms = (us) => (us === undefined ? null : Math.round(us) / 1000);
const urlOf = (request) => request?.args.data.url ?? null;
const sets = [...(insights?.values() ?? [])];
const loads = sets.filter(({ navigation }) => navigation?.name === "navigationStart");
const load = (loads.findLast((set) => set.model.LCPBreakdown?.lcpEvent) ?? loads.at(-1))?.model;

function lcp() {
  const { lcpEvent, lcpRequest, subparts } = load?.LCPBreakdown ?? {};
  if (!lcpEvent) return null;
  const { checklist } = load.LCPDiscovery;
  return {
    url: urlOf(lcpRequest),
    element: lcpEvent.args.data.nodeName ?? null,
    ttfbMs: ms(subparts?.ttfb.range),
    loadDelayMs: ms(subparts?.loadDelay?.range),
    loadMs: ms(subparts?.loadDuration?.range),
    renderDelayMs: ms(subparts?.renderDelay.range),
    lazy: checklist ? !checklist.eagerlyLoaded.value : null,
    discoverable: checklist?.requestDiscoverable.value ?? null,
    priorityHinted: checklist?.priorityHinted.value ?? null,
  };
}

function chain() {
  const { rootNodes = [], maxTime } = load?.NetworkDependencyTree ?? {};
  const urls = [];
  let node = { children: rootNodes };
  while ((node = node.children.find(({ isLongest }) => isLongest))) urls.push(urlOf(node.request));
  return urls.length > 0 ? { durationMs: ms(maxTime), urls: [...new Set(urls)] } : null;
}

const shifts = sets.flatMap((set) => [...(set.model.CLSCulprits?.shifts ?? [])]);
console.log(
  JSON.stringify({
    lcp: lcp(),
    renderBlocking: (load?.RenderBlocking.renderBlockingRequests ?? []).map((request) => [
      urlOf(request),
      ms(request.dur),
    ]),
    chain: chain(),
    shifts: shifts.map(([shift, { webFonts, iframes, unsizedImages }]) => ({
      score: shift.args.data.weighted_score_delta ?? 0,
      urls: [
        ...webFonts.slice(0, 1).map(urlOf),
        ...iframes.slice(0, 1).map(({ url }) => url ?? null),
        ...unsizedImages.map(({ paintImageEvent }) => urlOf(paintImageEvent)),
      ],
    })),
    mappedScripts: data.Scripts.scripts.filter((script) => script.sourceMap).map(({ url }) => url),
  }),
);
