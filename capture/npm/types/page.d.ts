// The commands that read and drive a page, as methods for scripts that tabcap runs.

/** Seconds, or a time with its unit: `"500ms"`. */
export type Time = number | string;

/** The members of the command's JSON, and its printed form. */
export interface Reply {
  text: string;
  [member: string]: unknown;
}

interface Common {
  /** The window, by index or id. */
  tab?: string | number;
  timeout?: Time;
}

interface Selected extends Common {
  selector?: string;
  sel?: string;
}

/** An element, by one of: a ref from a reading, a CSS selector, or the text that it shows. */
export interface Target extends Selected {
  ref?: string;
  /** If several elements fit equally, the call fails and lists them. */
  text?: string;
  /** Only an element with this role, as `snapshot` calls it. May also stand alone. */
  role?: string;
  /** Only inside what this selector matches. */
  within?: string;
  /** This one of several equal matches, from 0. */
  nth?: number;
}

interface Pointed extends Target {
  /** `"120,80"`: pixels from the top left of the target, or without one, of the window. */
  at?: string;
  /** Like `at`, but any point of the target will do if that one is out of reach. */
  near?: string;
  /** Keys to hold: `"Shift"`, `"Control+Alt"`, or a list of them. */
  modifiers?: OneOrMore<string>;
}

interface Expectation extends Target {
  gone?: boolean;
  /** A part of the URL, or a glob. */
  url?: string;
  /** An expression that is to be truthy. */
  js?: string;
}

interface Output extends Common {
  /** A file for all of the text. */
  out?: string;
  maxLines?: number;
}

interface Listing extends Output {
  grep?: string;
  limit?: number;
  clear?: boolean;
}

interface Distance {
  dx?: number;
  dy?: number;
}

type OneOrMore<T> = T | readonly T[];

export interface Conditions {
  /** `"phone"`, `"tablet"`, `"desktop"`, or a model such as `"pixel-7"`. */
  device?: string;
  cpuThrottle?: number;
  network?: "online" | "offline" | "3g" | "slow-4g" | "fast-4g";
  colorScheme?: "system" | "light" | "dark";
  reducedMotion?: boolean;
  locale?: string;
  timezone?: string;
  /** `"48.85,2.35"` */
  geolocation?: string;
  grant?: OneOrMore<string>;
  /** `"Name: value"`, for the page's own origin only. */
  header?: OneOrMore<string>;
}

interface Route {
  status?: number;
  /** An object or an array is sent as JSON. */
  body?: string | object;
  file?: string;
  header?: OneOrMore<string>;
  /** A bare number is milliseconds. */
  delay?: Time;
  abort?: boolean;
  method?: string;
  times?: number;
}

export interface Page {
  screen(
    options?: Output,
  ): Promise<Reply & { view: string; modal: string | null; focus: string | null }>;
  snapshot(options?: Output & Selected & { interactive?: boolean }): Promise<Reply>;
  ui(options?: Output & { scope?: string; all?: boolean }): Promise<Reply>;
  dom(options?: Output & Selected & { scope?: string }): Promise<Reply>;
  state(options?: Output & { depth?: number }): Promise<Reply>;
  state(path: string, options?: Output & { depth?: number }): Promise<Reply>;
  console(options?: Listing & { level?: OneOrMore<string> }): Promise<Reply>;
  errors(options?: Listing): Promise<Reply>;
  network(
    options?: Listing & { failed?: boolean; method?: string; resource?: string },
  ): Promise<Reply>;
  /** A function is sent as its source text, so it sees none of the script's variables. */
  eval<T = unknown>(code: string | (() => T), options?: Output): Promise<Awaited<T>>;
  screenshot(
    options: Target & { out: string; fullPage?: boolean; maxWidth?: number },
  ): Promise<Reply>;

  click(target: Pointed & { button?: "left" | "middle" | "right"; count?: number }): Promise<Reply>;
  hover(target: Pointed): Promise<Reply>;
  /** `text` is the field's label. Fails if the field does not hold the value afterwards. */
  fill(target: Target & { value: string }): Promise<Reply>;
  /** Without a `value`, `text` is what to type. A bare `delay` is in milliseconds. */
  type(options: Target & ({ value: string } | { text: string }) & { delay?: Time }): Promise<Reply>;
  pressKey(options: Target & { key: string }): Promise<Reply>;
  press: Page["pressKey"];
  selectOption(target: Target & { value: OneOrMore<string> }): Promise<Reply>;
  drag(
    target: Pointed & Distance & { toRef?: string; toSelector?: string; toText?: string },
  ): Promise<Reply>;
  scroll(
    options: Pointed & Distance & { to?: "top" | "bottom" | `${number},${number}` },
  ): Promise<Reply>;
  upload(files: OneOrMore<string>, target: Target): Promise<Reply>;
  goto(url: string, options?: Common): Promise<Reply>;
  reload(options?: Common): Promise<Reply>;
  back(options?: Common): Promise<Reply>;
  forward(options?: Common): Promise<Reply>;
  /** A bare `timeout` is in milliseconds. Alone, it is how long to sleep. */
  waitFor(options: Expectation & { idle?: boolean }): Promise<Reply>;
  wait: Page["waitFor"];
  /** Lets the page's time pass, such as "2s" or "500ms". */
  advance(time: string, options?: Common): Promise<Reply>;
  /** Tries for 5 seconds, unless told otherwise, and then rejects with what it found. */
  expect(
    options: Expectation & {
      count?: number | `>=${number}` | `<=${number}`;
      value?: string;
      checked?: boolean;
      noErrors?: boolean;
    },
  ): Promise<Reply>;
  keyDown(options: Common & { key: string }): Promise<Reply>;
  keyUp: Page["keyDown"];
  mouseMove(options: Common & { at: string }): Promise<Reply>;
  mouseDown(
    options?: Common & { at?: string; button?: "left" | "middle" | "right" },
  ): Promise<Reply>;
  mouseUp: Page["mouseDown"];
  mark(name: string): Promise<Reply>;
  clipboard(action: "read"): Promise<string>;
  clipboard(action: "write", text: string): Promise<Reply>;
  chain(
    steps: readonly { type: string; [option: string]: unknown }[],
    options?: Common,
  ): Promise<Reply>;

  route(glob: string, options: Route): Promise<Reply>;
  unroute(glob?: string): Promise<Reply>;
  routes(): Promise<Reply & { routes: { url: string; hits: number }[] }>;
  emulate(
    options?: Conditions & {
      viewport?: string;
      deviceScaleFactor?: number;
      touch?: boolean;
      reset?: boolean;
    },
  ): Promise<Reply>;

  listWindows(): Promise<Reply>;
  tabs: Page["listWindows"];
  selectWindow(options: Common & { index?: number; title?: string; url?: string }): Promise<Reply>;
  closeWindow(options?: Common): Promise<Reply>;
  answerDialog(options: {
    button?: string;
    text?: string;
    path?: OneOrMore<string>;
    cancel?: boolean;
    clear?: boolean;
  }): Promise<Reply>;
  dialogs(): Promise<Reply>;
}

export const page: Page;

// Only what is marked is exported.
export {};
