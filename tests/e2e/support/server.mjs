// A web server on loopback, for pages that a test opens by their URL.
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";

const TYPES = {
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wav": "audio/wav",
};

function respond(response, pathname, reply) {
  const bare = typeof reply === "string" || Buffer.isBuffer(reply);
  const { status = 200, headers, body } = bare ? { body: reply } : reply;
  const type = TYPES[path.extname(pathname)] ?? "text/html; charset=utf-8";
  response.writeHead(status, { "content-type": type, ...headers }).end(body);
}

/**
 * Serves `{ "/path": route }` on a free port. A route is a body (text or bytes, typed by the path's
 * extension), or `{ status, headers, body }`, or a function `(request, response)` that returns one
 * of those, or returns nothing and answers by itself.
 *
 * Resolves with `{ url, crossSiteUrl, port, requests, close }`. The URLs have no final slash;
 * `crossSiteUrl` is the same server under another host name. `requests` lists
 * `{ method, url, path, headers, body }`. An open server does not keep the test process alive.
 */
export async function serve(routes) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, path: url.split("?")[0] };
    requests.push(request);
    // A page that navigates away abandons its uploads.
    request.body = await buffer(incoming).catch(() => null);
    const route = routes[request.path] ?? { status: request.path === "/favicon.ico" ? 204 : 404 };
    const reply = typeof route === "function" ? await route(request, response) : route;
    if (reply !== undefined && !response.headersSent) respond(response, request.path, reply);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = server.address();
  return {
    url: `http://127.0.0.1:${port}`,
    crossSiteUrl: `http://localhost:${port}`,
    port,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
