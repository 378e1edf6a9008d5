// Commands to an open session: a warm eval, and the snapshot of a page of 5,000 elements.
import assert from "node:assert/strict";
import {
  agentBrowser,
  atMost,
  browserPath,
  inTurns,
  measure,
  ratio,
  Sandbox,
  scratch,
  serve,
  TABCAP,
  Table,
} from "./support/index.mjs";

const ROWS = 1000;
const row = (_, i) =>
  `<li><input type="checkbox" aria-label="Done ${i}"><span>Task number ${i}</span>
   <a href="/task/${i}">Open</a><button>Remove ${i}</button></li>`;
const server = await serve({
  "/": `<title>Tasks</title><h1>Tasks</h1><ul>${Array.from({ length: ROWS }, row).join("")}</ul>`,
});

const options = { cwd: scratch(), sandbox: new Sandbox() };
const peerEnv = { AGENT_BROWSER_EXECUTABLE_PATH: browserPath() };
const peerProgram = agentBrowser();

const ours = (...words) => measure(TABCAP, words, options);
const peer = (...words) => measure(peerProgram, words, { ...options, env: peerEnv });

/** One browser at a time, so that neither takes the other's processor. */
async function figuresOf(tool, opening, snapshotWords) {
  async function timed(runs, words, expected) {
    const once = async () => {
      const { seconds, stdout } = await tool(...words);
      assert.match(stdout, expected);
      return { ms: seconds * 1000, kb: Buffer.byteLength(stdout) / 1000 };
    };
    await once();
    return (await inTurns(runs, { once })).once;
  }
  await tool(...opening);
  try {
    return {
      evaluation: await timed(101, ["eval", "6 * 7"], /^42$/m),
      snapshot: await timed(7, snapshotWords, new RegExp(`button "Remove ${ROWS - 1}" \\[ref=`)),
    };
  } finally {
    await tool("close");
  }
}

const our = await figuresOf(
  ours,
  ["open", "see", "--detach", "--url", server.url],
  ["snapshot", "--max-lines", "0"],
);
const their = await figuresOf(peer, ["open", server.url], ["snapshot"]);

const table = new Table("Reading an open page", "agent-browser");
const both = (job, field) => ({ ours: our[job][field], peer: their[job][field] });
table.add("warm eval", { ...both("evaluation", "ms"), unit: "ms", target: ratio(atMost(2)) });
table.add("snapshot, time", { ...both("snapshot", "ms"), unit: "ms", target: ratio(atMost(1)) });
table.add("snapshot, length", { ...both("snapshot", "kb"), unit: "kB", target: ratio(atMost(1)) });
table.print();
await server.close();
