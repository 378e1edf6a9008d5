// The doctor's first script: says which browser this is, and whether WebGL really draws.

/** Returns the renderer's name if a canvas that is cleared to green reads back as green. */
function tryWebgl() {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl) return null;
  const pixel = new Uint8Array(4);
  gl.clearColor(0, 1, 0, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  const renderer = gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return pixel.join() === "0,255,0,255" ? renderer : null;
}

const version = navigator.userAgent.match(/Chrome\/(\d+)/)?.[1];
console.log(JSON.stringify({ version, webgl: tryWebgl() }));
