// Without a GPU, Chromium runs WebGPU in software but cannot show its canvases: they stay blank, and
// the attempt costs the page its WebGL contexts. The flags that mend this make it draw every page in
// software OpenGL, at half the frame rate. So here a WebGPU canvas draws into a plain texture, whose
// pixels are copied into a 2D canvas. A page that asks for no such canvas is left as it is.
(() => {
  const MAX_COPIES_UNDER_WAY = 2;
  const ROW_ALIGNMENT_BYTES = 256;
  // TypeScript knows WebGPU's types, but not these constants. A worker has them only once it runs.
  const constants = /** @type {Record<string, Record<string, number>>} */ (
    /** @type {unknown} */ (globalThis)
  );
  const TO_IMAGE_DATA = `
    override opaque: bool;
    @group(0) @binding(0) var picture: texture_2d<f32>;
    @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
    }
    @fragment fn pixel(@builtin(position) at: vec4f) -> @location(0) vec4f {
      let color = textureLoad(picture, vec2i(at.xy), 0);
      let alpha = select(color.a, 1, opaque);
      return vec4f(color.rgb / max(alpha, 0.001), alpha);
    }`;

  /** @type {WeakMap<object, GPUCanvasContext>} */
  const contexts = new WeakMap();
  /** What to do after a submit, for each canvas that is being drawn. @type {Set<() => void>} */
  const drawing = new Set();
  let copiesUnderWay = 0;
  /** The browser's own, once it is watched. @type {GPUQueue["submit"]} */
  let submit;

  function watchSubmits() {
    submit = GPUQueue.prototype.submit;
    GPUQueue.prototype.submit = function (/** @type {GPUCommandBuffer[]} */ commands) {
      submit.call(this, commands);
      drawing.forEach((show) => show());
    };
  }

  /** A real canvas holds animation frames back while the drawing lags, or it would lag for ever. */
  function paceAnimationFrames() {
    const { requestAnimationFrame: request, cancelAnimationFrame: cancel } = globalThis;
    /** @type {Map<number, number>} */
    const putOff = new Map();
    globalThis.requestAnimationFrame = (callback) => {
      const id = request(function attempt(time) {
        if (copiesUnderWay >= MAX_COPIES_UNDER_WAY) return void putOff.set(id, request(attempt));
        putOff.delete(id);
        callback(time);
      });
      return id;
    };
    globalThis.cancelAnimationFrame = (id) => {
      cancel(putOff.get(id) ?? id);
      putOff.delete(id);
    };
  }

  /** @param {GPUCanvasConfiguration} configuration */
  function makePipeline({ device, alphaMode }) {
    const module = device.createShaderModule({ code: TO_IMAGE_DATA });
    const opaque = Number(alphaMode === "opaque");
    return device.createRenderPipeline({
      layout: "auto",
      vertex: { module },
      fragment: { module, constants: { opaque }, targets: [{ format: "rgba8unorm" }] },
    });
  }

  /**
   * Its rows may be longer than the texture's.
   * @param {GPUDevice} device
   * @param {GPURenderPipeline} pipeline
   * @param {GPUTexture} texture
   */
  async function readPixels(device, pipeline, texture) {
    const { GPUBufferUsage, GPUMapMode, GPUTextureUsage } = constants;
    const size = [texture.width, texture.height];
    const bytesPerRow = Math.ceil((texture.width * 4) / ROW_ALIGNMENT_BYTES) * ROW_ALIGNMENT_BYTES;
    const converted = device.createTexture({
      size,
      format: "rgba8unorm",
      usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
    });
    const buffer = device.createBuffer({
      size: bytesPerRow * texture.height,
      usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
    });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: converted.createView(), loadOp: "clear", storeOp: "store" }],
    });
    const entries = [{ binding: 0, resource: texture.createView() }];
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.draw(3);
    pass.end();
    encoder.copyTextureToBuffer({ texture: converted }, { buffer, bytesPerRow }, size);
    submit.call(device.queue, [encoder.finish()]);
    try {
      await buffer.mapAsync(GPUMapMode.READ);
      return new ImageData(
        new Uint8ClampedArray(buffer.getMappedRange().slice(0)),
        bytesPerRow / 4,
      );
    } finally {
      buffer.destroy();
      converted.destroy();
    }
  }

  /** @param {CanvasRenderingContext2D} screen */
  function makeContext(screen) {
    const { GPUTextureUsage } = constants;
    const { canvas } = screen;
    /** @type {GPUCanvasConfiguration | null} */
    let configuration = null;
    /** @type {GPURenderPipeline} */
    let pipeline;
    /** @type {GPUTexture | undefined} */
    let texture;
    let expired = true;
    let shown = false;
    let copyIsDue = false;

    async function copy() {
      copyIsDue = false;
      if (expired) drawing.delete(show);
      if (!configuration || !texture) return;
      copiesUnderWay++;
      // A lost device tells its owner itself.
      const image = await readPixels(configuration.device, pipeline, texture).catch(() => null);
      copiesUnderWay--;
      if (image) screen.putImageData(image, 0, 0);
    }

    function show() {
      if (!copyIsDue) queueMicrotask(copy);
      copyIsDue = true;
      shown = true;
    }

    // As in WebGPU itself, a later task gets a new, empty texture.
    const expiry = new MessageChannel();
    expiry.port1.onmessage = () => {
      expired = true;
      if (shown) drawing.delete(show);
    };

    const context = {
      canvas,
      /** @param {GPUCanvasConfiguration} wanted */
      configure(wanted) {
        configuration = {
          usage: GPUTextureUsage.RENDER_ATTACHMENT,
          viewFormats: [],
          colorSpace: "srgb",
          toneMapping: { mode: "standard" },
          ...wanted,
          alphaMode: wanted.alphaMode ?? "opaque",
        };
        pipeline = makePipeline(configuration);
        expired = true;
      },
      unconfigure() {
        configuration = null;
        screen.clearRect(0, 0, canvas.width, canvas.height);
      },
      getConfiguration: () => configuration && { ...configuration },
      getCurrentTexture() {
        if (!configuration)
          throw new DOMException("The context is not configured.", "InvalidStateError");
        if (texture?.width === canvas.width && texture.height === canvas.height && !expired)
          return texture;
        const { device, format, viewFormats, usage } = configuration;
        texture?.destroy();
        texture = device.createTexture({
          size: [canvas.width, canvas.height],
          format,
          viewFormats,
          usage: (usage ?? GPUTextureUsage.RENDER_ATTACHMENT) | GPUTextureUsage.TEXTURE_BINDING,
        });
        expired = shown = false;
        drawing.add(show);
        expiry.port2.postMessage(null);
        return texture;
      },
    };
    return Object.setPrototypeOf(context, GPUCanvasContext.prototype);
  }

  for (const Canvas of [globalThis.HTMLCanvasElement, globalThis.OffscreenCanvas]) {
    if (!Canvas) continue;
    Canvas.prototype.getContext = new Proxy(/** @type {any} */ (Canvas.prototype.getContext), {
      apply(/** @type {Function} */ getContext, canvas, /** @type {unknown[]} */ args) {
        const wantsWebGpu = args[0] === "webgpu" && "GPUCanvasContext" in globalThis;
        if (contexts.has(canvas)) return wantsWebGpu ? contexts.get(canvas) : null;
        if (!wantsWebGpu) return getContext.apply(canvas, args);
        const screen = getContext.call(canvas, "2d");
        if (!screen) return null;
        if (!submit) {
          watchSubmits();
          paceAnimationFrames();
        }
        contexts.set(canvas, makeContext(screen));
        return contexts.get(canvas);
      },
    });
  }
})();
//# sourceURL=tabcap://webgpu_canvas.js
