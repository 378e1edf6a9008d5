/** The part of a trace's whole summary that DevTools' insights give too: see devtools-causes.mjs. */
export function comparableCauses({ lcp, renderBlocking, longestRequestChain, layoutShifts }) {
  return {
    lcp,
    renderBlocking: renderBlocking.map(({ url, durationMs }) => [url, durationMs]),
    chain: longestRequestChain && {
      durationMs: longestRequestChain.durationMs,
      urls: longestRequestChain.requests.map(({ url }) => url),
    },
    shifts: layoutShifts
      .toSorted((a, b) => a.startMs - b.startMs)
      .map(({ score, causes }) => ({ score, urls: causes.map(({ url }) => url) })),
  };
}
