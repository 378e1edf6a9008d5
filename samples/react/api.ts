// The sample's back end: one route, served by Vite itself.
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import type { Connect, Plugin } from "vite";

const PASSWORD = "open-sesame";

const createSession: Connect.SimpleHandleFunction = async (request, response) => {
  const form = (await json(request).catch(() => null)) as Record<string, unknown> | null;
  response.setHeader("content-type", "application/json");
  if (form?.password !== PASSWORD) {
    response.writeHead(401).end(JSON.stringify({ error: "That password is not right." }));
    return;
  }
  response.setHeader("set-cookie", `session=${randomUUID()}; HttpOnly; SameSite=Strict; Path=/`);
  response.end(JSON.stringify({ email: form.email, token: randomUUID() }));
};

export function api(): Plugin {
  return {
    name: "sample-api",
    configureServer: ({ middlewares }) => void middlewares.use("/api/session", createSession),
  };
}
