// A session for tests to share: its owner runs in the foreground, and its clients beside it.
import { run, runOk, start } from "./command.mjs";
import { Sandbox } from "./sandbox.mjs";

/**
 * Starts `tabcap open NAME ...args` in `cwd`, and does not wait for it. The result has `owner` (as
 * from `start`), `ready()`, `sandbox` and `options`; `run`, `runOk` and `start` for commands in the
 * same place; `logs(script, ...args)`, which runs a script and resolves with its lines; and
 * `close()`, which also asserts that nothing is left.
 */
export function openSession(name, { cwd, args = [], sandbox = new Sandbox(), ...rest }) {
  const options = { cwd, sandbox };
  const owner = start(["open", name, ...args], { ...options, timeoutMs: 300_000, ...rest });
  return {
    owner,
    sandbox,
    options,
    ready: () => owner.waitForLine(/ is ready /),
    run: (words, more) => run(words, { ...options, ...more }),
    runOk: (words, more) => runOk(words, { ...options, ...more }),
    start: (words, more) => start(words, { ...options, ...more }),
    async logs(script, ...more) {
      return (await runOk(["run", name, script, "--json", ...more], options)).json.logs;
    },
    async close() {
      const closed = await runOk(["close", name], options);
      const ended = await owner.finished;
      await sandbox.assertClean();
      return { closed, ended };
    },
  };
}
