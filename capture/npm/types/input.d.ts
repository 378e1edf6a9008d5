// Trusted input, for scripts that tabcap runs. Places are in CSS pixels of the viewport.

export type MouseButton = "left" | "middle" | "right";

export interface DurationOptions {
  durationMs?: number;
}

export interface HoldOptions {
  /** Lets go after this time, without a call of `up`. */
  releaseAfterMs?: number;
}

export interface Mouse {
  /** Eases to a place, in at least 80 ms and 1.25 ms a pixel. */
  moveTo(x: number, y: number, options?: DurationOptions): Promise<void>;
  /** Eases by a distance. Less than a pixel counts as one. */
  move(dx: number, dy: number, options?: DurationOptions): Promise<void>;
  /** Returns at once, and replaces the "latest" move before it: for aiming on every frame. */
  moveToLatest(x: number, y: number): Promise<void>;
  moveLatest(dx: number, dy: number): Promise<void>;
  /** Ends the move in progress. */
  stop(): Promise<void>;
  /** Holds the button for 80 ms, unless told otherwise. */
  click(button?: MouseButton, options?: DurationOptions): Promise<void>;
  dblclick(button?: MouseButton, options?: DurationOptions): Promise<void>;
  doubleClick(button?: MouseButton, options?: DurationOptions): Promise<void>;
  down(button?: MouseButton, options?: HoldOptions): Promise<void>;
  up(button?: MouseButton): Promise<void>;
  wheel(dx: number, dy: number): Promise<void>;
}

/** Keys have Playwright's names: `KeyW`, `w`, `Enter`, or a chord such as `Control+A`. */
export interface Keyboard {
  /** Holds the key for 80 ms, unless told otherwise. */
  press(key: string, options?: DurationOptions): Promise<void>;
  down(key: string, options?: HoldOptions): Promise<void>;
  up(key: string): Promise<void>;
  type(text: string, options?: { delayMs?: number }): Promise<void>;
}

/** Needs `--touch`. */
export interface Touch {
  tap(x: number, y: number, options?: DurationOptions): Promise<void>;
  swipe(x: number, y: number, toX: number, toY: number, options?: DurationOptions): Promise<void>;
}

/** The standard mapping's index, or its name on an Xbox pad. */
export type GamepadButton =
  | number
  | ("A" | "B" | "X" | "Y" | "LB" | "RB" | "LT" | "RT" | "Back" | "Start" | "LS" | "RS")
  | ("Up" | "Down" | "Left" | "Right" | "Home");

/** A standard pad, simulated in the page. Its first use connects it. */
export interface Gamepad {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
  /** Holds the button for 80 ms, unless told otherwise, and for a frame at least. */
  press(button: GamepadButton, options?: DurationOptions & { value?: number }): Promise<void>;
  /** `value`, from 0 to 1, is how far a trigger is pulled. */
  down(button: GamepadButton, options?: HoldOptions & { value?: number }): Promise<void>;
  up(button: GamepadButton): Promise<void>;
  /** From -1 (left, up) to 1. Letting go centres it. */
  stick(side: "left" | "right", x: number, y: number, options?: HoldOptions): Promise<void>;
  /** One of the sticks' four axes, by its index. */
  axis(index: number, value: number, options?: HoldOptions): Promise<void>;
}

export const gamepad: Gamepad;
export const mouse: Mouse;
export const keyboard: Keyboard;
export const touch: Touch;

/** Names this moment in the video, the trace and the timeline. */
export function mark(name: string): void;
