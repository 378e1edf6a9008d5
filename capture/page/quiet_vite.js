// Vite's client reports it as an error when its WebSocket fails, and the tunnel carries none. Our
// Vite has nothing to send on it, so the client gets one that stays silent.
globalThis.WebSocket = new Proxy(WebSocket, {
  construct(Real, args, target) {
    if (args[1] !== "vite-hmr") return Reflect.construct(Real, args, target);
    return Object.assign(new EventTarget(), { readyState: 0, OPEN: 1, send() {}, close() {} });
  },
});
