// The `gamepad` that scripts import. The protocol has no gamepad input, so the pad is simulated in
// the page: navigator.getGamepads() lists it, here and in the frames of the same origin.
(() => {
  const KEY = Symbol.for("tabcap.gamepad");
  const scope = /** @type {any} */ (globalThis);
  if (scope[KEY]) return;

  const BUTTONS = "A B X Y LB RB LT RT Back Start LS RS Up Down Left Right Home".split(" ");
  const AXIS_COUNT = 4;
  const PRESS_MS = 80;
  const PRESSED_FROM = 0.12;
  const LONGEST_FRAME_MS = 1000;

  /** The buttons' values, and then the axes'. */
  const values = Array(BUTTONS.length + AXIS_COUNT).fill(0);
  /** Counts the changes of each, so that an earlier hold's deadline leaves a later one alone. */
  const serials = values.map(() => 0);
  let changedMs = 0;
  /** @type {Map<any, { index: number, original: () => unknown[] }>} by window */
  const connections = new Map();

  /**
   * As in Chromium, each reading is a snapshot.
   * @param {any} view
   * @param {number} index
   */
  function snapshot(view, index) {
    /** @type {(type: any, members: object) => object} */
    const instance = (type, members) =>
      Object.create(type?.prototype ?? {}, Object.getOwnPropertyDescriptors(members));
    const button = (/** @type {number} */ value) =>
      instance(view.GamepadButton, { value, pressed: value >= PRESSED_FROM, touched: value > 0 });
    return instance(view.Gamepad, {
      id: "tabcap (STANDARD GAMEPAD)",
      index,
      connected: connections.has(view),
      mapping: "standard",
      timestamp: changedMs,
      buttons: values.slice(0, BUTTONS.length).map(button),
      axes: values.slice(BUTTONS.length),
      vibrationActuator: null,
    });
  }

  /** @type {(view: any, type: string, index: number) => void} */
  function announce(view, type, index) {
    const event = new (view.GamepadEvent ?? view.Event)(type);
    view.dispatchEvent(Object.defineProperty(event, "gamepad", { value: snapshot(view, index) }));
  }

  /** @param {any} view */
  function connect(view) {
    for (let at = 0; at < view.length; at++) {
      if (Object.getPrototypeOf(view[at])) connect(view[at]);
    }
    if (connections.has(view)) return;
    const original = view.Navigator.prototype.getGamepads;
    const real = () => [...(original?.call(view.navigator) ?? [null])];
    const index = [...real(), null].indexOf(null);
    connections.set(view, { index, original });
    view.Navigator.prototype.getGamepads = () =>
      Object.assign(real(), { [index]: snapshot(view, index) });
    announce(view, "gamepadconnected", index);
  }

  /** @type {(control: number, value: number) => number} gives the change's serial */
  function set(control, value) {
    values[control] = value;
    changedMs = performance.now();
    return ++serials[control];
  }

  const releaseAll = () => values.forEach((value, control) => value && set(control, 0));

  function disconnect() {
    releaseAll();
    for (const [view, { index, original }] of connections) {
      connections.delete(view);
      if (view.closed) continue;
      view.Navigator.prototype.getGamepads = original;
      announce(view, "gamepaddisconnected", index);
    }
  }

  /** @type {(ms: number) => Promise<void>} */
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  /** A game polls the pad once a frame, and would miss what is over sooner. */
  const afterFrame = () =>
    Promise.race([
      new Promise(requestAnimationFrame).then(() => sleep(0)),
      sleep(LONGEST_FRAME_MS),
    ]);

  /** @type {(control: number, value: number, ms: number) => Promise<void>} */
  async function hold(control, value, ms) {
    const serial = set(control, value);
    if (!ms) return;
    await Promise.all([sleep(ms), afterFrame()]);
    if (serials[control] === serial) set(control, 0);
  }

  /**
   * @param {object} runtime what runtime.js lends
   * @param {(method: string, params: object) => Promise<unknown>} runtime.call
   * @param {(name: string, value: unknown, expected: string) => never} runtime.refuse
   * @param {(options: any, name: string, fallback?: number) => { ms: number }} runtime.time
   */
  function makeGamepad({ call, refuse, time }) {
    /** @param {any} button */
    function buttonOf(button) {
      const named = BUTTONS.findIndex((name) => name.toLowerCase() === `${button}`.toLowerCase());
      if (named >= 0) return named;
      const expected = `from 0 to ${BUTTONS.length - 1}, or one of ${BUTTONS.join(", ")}`;
      return Number.isInteger(button) && BUTTONS[button]
        ? button
        : refuse("button", button, expected);
    }

    /** @type {(name: string, value: unknown, least: number) => number} */
    const amount = (name, value, least) =>
      typeof value === "number" && value >= least && value <= 1
        ? value
        : refuse(name, value, `a number from ${least} to 1`);

    const take = () => call("gamepad", {}).then(() => connect(window));

    /** @type {(changes: [number, number][], options: unknown) => Promise<void>} */
    async function holdAll(changes, options) {
      const { ms } = time(options, "releaseAfterMs");
      await take();
      for (const [control, value] of changes) hold(control, value, ms);
    }

    /** @type {Record<string, (...values: any[]) => Promise<void>>} */
    const gamepad = {
      connect: take,
      disconnect: () => call("gamepad", {}).then(disconnect),
      async press(button, options) {
        const [control, value] = [buttonOf(button), amount("value", options?.value ?? 1, 0)];
        const { ms } = time(options, "durationMs", PRESS_MS);
        await take();
        await hold(control, value, ms);
        await afterFrame();
      },
      down: async (button, options) =>
        holdAll([[buttonOf(button), amount("value", options?.value ?? 1, 0)]], options),
      up: async (button) => holdAll([[buttonOf(button), 0]], undefined),
      async stick(side, x, y, options) {
        const first = BUTTONS.length + 2 * ["left", "right"].indexOf(side);
        if (first < BUTTONS.length) refuse("the stick", side, '"left" or "right"');
        return holdAll(
          [
            [first, amount("x", x, -1)],
            [first + 1, amount("y", y, -1)],
          ],
          options,
        );
      },
      async axis(index, value, options) {
        if (![0, 1, 2, 3].includes(index)) refuse("the axis", index, "from 0 to 3");
        return holdAll([[BUTTONS.length + index, amount("value", value, -1)]], options);
      },
    };
    return { gamepad, releaseAll };
  }

  Object.defineProperty(scope, KEY, { value: makeGamepad });
})();
//# sourceURL=tabcap://gamepad.js
