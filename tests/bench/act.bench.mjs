// A five-step sign-in to the React sample in one command: "chain" beside agent-browser's "batch".
import assert from "node:assert/strict";
import {
  agentBrowser,
  atMost,
  browserPath,
  inTurns,
  measure,
  ratio,
  reactProject,
  Sandbox,
  TABCAP,
  Table,
} from "./support/index.mjs";

const [EMAIL, PASSWORD, BUTTON] = ["[name=email]", "[name=password]", "form button"];
const SIGNED_IN = "Signed in as ada@example.com";
const STEPS = [
  { type: "click", sel: 'a[href="/sign-in"]' },
  { type: "fill", sel: EMAIL, value: "ada@example.com" },
  { type: "fill", sel: PASSWORD, value: "open-sesame" },
  { type: "click", sel: BUTTON },
  { type: "wait", text: SIGNED_IN },
];
const BATCH = STEPS.map(({ type, sel, value, text }) =>
  [type, sel && `'${sel}'`, value, text && `--text '${text}'`].filter(Boolean).join(" "),
);

const cwd = reactProject();
const ourPlace = { cwd, sandbox: new Sandbox() };
const peerPlace = {
  cwd,
  sandbox: new Sandbox(),
  env: { AGENT_BROWSER_EXECUTABLE_PATH: browserPath() },
};
const peerProgram = agentBrowser();
const ours = (...args) => measure(TABCAP, args, ourPlace);
const peer = (...args) => measure(peerProgram, args, peerPlace);

async function signIn(tool, load, command) {
  await tool(...load);
  await tool("wait", "--text", "Not signed in");
  const figures = await tool(...command);
  assert.ok((await tool("eval", "document.body.innerText")).stdout.includes(SIGNED_IN));
  return { ms: figures.seconds * 1000 };
}

try {
  const opened = await ours("open", "bench", "--detach", "--json", "--browser-path", browserPath());
  const { url } = JSON.parse(opened.stdout);
  const contenders = {
    tabcap: () => signIn(ours, ["goto", url], ["chain", JSON.stringify(STEPS)]),
    other: () => signIn(peer, ["open", url], ["batch", "--bail", ...BATCH]),
  };
  for (const warmUp of Object.values(contenders)) await warmUp();
  const { tabcap, other } = await inTurns(9, contenders);
  const table = new Table("Sign in, in five steps", "agent-browser");
  table.add("time", { ours: tabcap.ms, peer: other.ms, unit: "ms", target: ratio(atMost(1)) });
  table.print();
} finally {
  await Promise.allSettled([ours("close"), peer("close")]);
}
