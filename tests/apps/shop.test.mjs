// React and Tailwind, with an API on another origin: a mocked failure on a dark phone, and the
// replay of a bug behind a sign-in.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { runOk, serve } from "../e2e/support/index.mjs";
import { assertReproduces, colourShares, plantBug, setUp } from "./support.mjs";

const TOKEN = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhZGEifQ.c2lnbmVk";
const SIGN_IN = [
  { type: "fill", text: "Email", value: "ada@example.com" },
  { type: "fill", text: "Password", value: "c0rrect-horse" },
  { type: "click", text: "Sign in" },
];

async function serveApi() {
  const headers = {
    "content-type": "application/json",
    "access-control-allow-origin": "*",
    "access-control-allow-headers": "content-type, authorization",
  };
  const answer = (value, isOpen) => (request) => {
    const isAllowed =
      isOpen || request.method === "OPTIONS" || request.headers.authorization.endsWith(TOKEN);
    return { status: isAllowed ? 200 : 401, headers, body: JSON.stringify(value) };
  };
  return serve({
    "/api/session": answer({ token: TOKEN }, true),
    "/api/orders": answer([{ id: 1 }, { id: 2 }]),
    "/api/orders/1": answer({ customer: { name: "Grace" } }),
    "/api/orders/2": answer({ customer: null }),
  });
}

test("on a dark phone, a sign-in fails once by a route, says so, and then works", async (t) => {
  const cwd = setUp("shop");
  const api = await serveApi();
  t.after(() => api.close());
  const steps = [
    { type: "route", url: "/api/session", status: 503, times: 1 },
    ...SIGN_IN,
    { type: "expect", text: "Try again: the server answered 503", pause: 0.5 },
    ...SIGN_IN,
    { type: "expect", text: "Order 2", noErrors: true, pause: 0.3 },
  ];
  const flags = ["--device", "phone", "--color-scheme", "dark", "--record-fps", "20"];
  const { json } = await runOk([...flags, "--record", "job.mp4", "--json", JSON.stringify(steps)], {
    cwd,
    env: { VITE_API: api.url },
  });
  assert.deepEqual([json.artifacts.record.width, json.artifacts.record.height], [780, 1688]);
  assert.equal(api.requests.filter(({ method }) => method === "POST").length, 1);
  const video = path.join(cwd, "job.mp4");
  const red = await colourShares(video, [255, 0, 0]);
  assert.ok(Math.max(...red) > 0.1 && red.at(-1) === 0, `red: ${red}`);
  assert.ok(Math.min(...(await colourShares(video, [0, 0, 128]))) > 0.6, "not dark");
});

test("a bug behind a sign-in is reproduced with the servers gone, until it is fixed", async () => {
  const cwd = setUp("shop");
  const fix = plantBug(path.join(cwd, "main.jsx"), "customer?.name", "customer.name");
  const api = await serveApi();
  const env = { VITE_API: api.url };
  const steps = [
    ...SIGN_IN,
    { type: "click", text: "Open", nth: 0 },
    { type: "click", text: "Open", nth: 1 },
  ];
  await runOk(["--evidence", "bug.zip", JSON.stringify(steps)], { cwd, env });
  await api.close();
  await assertReproduces(cwd, /reading 'name'/);
  fix();
  await runOk(["replay", "bug.zip", "--root", "."], { cwd, env });
});
