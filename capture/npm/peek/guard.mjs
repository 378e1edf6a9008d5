// Who may use the live endpoints, which act on a page that is logged in.
/** @import { IncomingMessage } from "node:http" */
import { FORBIDDEN, Refusal } from "./refusal.mjs";

const LOOPBACK_PEER = /^(::1|(::ffff:)?127(\.\d+){3})$/;
const LOOPBACK_HOST = /^(([\w-]+\.)*localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i;
const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

/**
 * @param {IncomingMessage} request
 * @returns {string | undefined}
 */
function objection({ socket, headers }) {
  const host = String(headers.host ?? headers[":authority"]);
  if (!LOOPBACK_PEER.test(socket.remoteAddress ?? "")) return "it comes from another machine";
  if (PROXY_HEADERS.some((name) => name in headers)) return "it comes through a proxy";
  // Another site can point a name of its own at this machine.
  if (!LOOPBACK_HOST.test(host)) return "its Host is not localhost or a loopback address";

  const { origin, referer, "sec-fetch-site": site = "none" } = headers;
  const isOurs = (/** @type {string} */ url) => URL.parse(url)?.host === host.toLowerCase();
  const ours = [origin, referer].every((url) => url === undefined || isOurs(url));
  if (!ours || (site !== "none" && site !== "same-origin")) return "another site's page caused it";
  return undefined;
}

/**
 * Throws unless the request is a local program's, or that of a page of this very server.
 * @param {IncomingMessage} request
 */
export function checkCaller(request) {
  const reason = objection(request);
  if (reason) throw new Refusal(FORBIDDEN, `this request is refused: ${reason}`);
}

/**
 * An address that a person opens still counts as theirs after another site has redirected it here.
 * @param {IncomingMessage} request
 */
export function checkActor({ headers }) {
  if (headers["sec-fetch-site"] !== "none") return;
  throw new Refusal(FORBIDDEN, "a browser's address bar may read, but not act: use curl");
}
