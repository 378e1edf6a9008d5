// The live endpoints as HTTP: requests in, plain text out.
/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { Connect, ViteDevServer } from "vite" */
/** @import { Tabs } from "./tabs.mjs" */
import { changesPage, runAlone, runChain } from "./actions.mjs";
import { checkActor, checkCaller } from "./guard.mjs";
import { takeScreenshot } from "./readings.mjs";
import { BAD_REQUEST, NO_TAB, NOT_FOUND, Refusal, TOO_LARGE, WRONG_METHOD } from "./refusal.mjs";
import { ACTIONS, readChain, READINGS, readMembers, readStep } from "./steps.mjs";

const ROUTE = /^\/__(?:tabcap|aipeek)(?:\/([^?]*?))?\/?(?:\?(.*))?$/;
const NAMES = [...Object.keys({ ...READINGS, ...ACTIONS }), "chain", "tabs"];
const MAX_BODY_BYTES = 1 << 20;

/** @param {IncomingMessage} request */
async function readBody(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    if ((size += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new Refusal(TOO_LARGE, "the body is over 1 MiB");
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/**
 * @param {IncomingMessage} request
 * @param {string} name
 */
function checkRoute({ method = "" }, name) {
  if (!NAMES.includes(name)) {
    throw new Refusal(NOT_FOUND, `there is no "${name}"; there are ${NAMES.join(", ")}`);
  }
  const methods = name === "chain" ? ["POST"] : ["GET", "POST"];
  if (!methods.includes(method)) {
    throw new Refusal(WRONG_METHOD, `${name} takes ${methods.join(" or ")}, not ${method}`);
  }
}

/**
 * @param {{ server: ViteDevServer, tabs: Tabs, signal: AbortSignal }} context
 * @param {IncomingMessage} request
 * @param {string} name
 * @param {string} query
 */
async function answer({ server, tabs, signal }, request, name, query) {
  checkCaller(request);
  checkRoute(request, name);
  if (server.config.server.hmr === false) {
    throw new Refusal(NO_TAB, "no tab can be reached, since server.hmr is false");
  }
  if (name === "tabs") return tabs.list();

  const body = request.method === "POST" ? await readBody(request) : "";
  const chained = name === "chain";
  const { tab: id, ...members } = { ...readMembers(query), ...readMembers(chained ? "" : body) };
  const [stray] = chained ? Object.keys(members) : [];
  if (stray) throw new Refusal(BAD_REQUEST, `chain takes tab; not "${stray}"`);
  const steps = chained ? readChain(body) : [readStep(name, members)];
  if (steps.some(changesPage)) checkActor(request);

  const call = { server, signal, tab: await tabs.pick(id?.toString()) };
  if (chained) return runChain(call, steps);
  const wantsPng = name === "screenshot" && request.headers.accept === "image/png";
  return (wantsPng ? takeScreenshot : runAlone)(call, steps[0]);
}

/**
 * curl prints to a terminal, to which a page must not be able to send commands.
 * @param {string} text
 */
function printable(text) {
  const escaped = (/** @type {string} */ control) =>
    `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(/[^\P{Cc}\n\t]/gu, escaped);
}

/**
 * @param {ServerResponse} response
 * @param {number} status
 * @param {string | Buffer} body
 */
function reply(response, status, body) {
  const isText = typeof body === "string";
  response.writeHead(status, {
    "Cache-Control": "no-store",
    "Content-Type": isText ? "text/plain; charset=utf-8" : "image/png",
    "X-Content-Type-Options": "nosniff",
    // Tells `tabcap peek` that this is no page of the app's, and is the version of these routes.
    "Tabcap-Peek": "1",
  });
  response.end(isText ? printable(body) : body);
}

/**
 * @param {ViteDevServer} server
 * @param {Tabs} tabs
 * @returns {Connect.NextHandleFunction}
 */
export function endpoints(server, tabs) {
  return (request, response, next) => {
    const [matched, name, query = ""] = ROUTE.exec(request.url ?? "") ?? [];
    if (!matched) return next();
    const hangUp = new AbortController();
    response.on("close", () => response.writableEnded || hangUp.abort());
    answer({ server, tabs, signal: hangUp.signal }, request, name || "summary", query).then(
      (body) => reply(response, 200, body),
      (error) => reply(response, error.status ?? 500, `${error.message.trimEnd()}\n`),
    );
  };
}
