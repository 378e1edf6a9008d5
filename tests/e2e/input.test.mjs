// mouse, keyboard and touch. One page runs every case, since a browser takes a second to start.
import assert from "node:assert/strict";
import { before, test } from "node:test";
import { PAGES, runOk } from "./support/index.mjs";

let seen;

before(async () => {
  const args = [
    "--root",
    PAGES,
    "--path",
    "/input.html",
    "--touch",
    "--json",
    `${PAGES}/input-cases.js`,
  ];
  const { json } = await runOk(args);
  seen = Object.fromEntries(json.logs.map((line) => JSON.parse(line.replace("[log] ", ""))));
});

const only = (events, type) => events.filter((event) => event.type === type);
const brief = (events) => events.map(({ type, key, button }) => `${type} ${key ?? button}`);
const span = (events) => events.at(-1).at - events[0].at;

test("every event is trusted", () => {
  const all = Object.values(seen).flatMap((result) => result.events ?? []);
  assert.ok(all.length > 300);
  assert.deepEqual(
    all.filter((event) => !event.trusted),
    [],
  );
});

test("every printable ASCII character, CJK and emoji arrive exactly", () => {
  const ascii = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i));
  const { value, events } = seen.typing;
  assert.equal(value, `${ascii}\n漢字é😀👩‍👧`);
  const downs = only(events, "keydown");
  assert.equal(
    downs
      .slice(0, 95)
      .map(({ key }) => key)
      .join(""),
    ascii,
  );
  const stroke = (key) => {
    const { code, keyCode, shift } = downs.find((event) => event.key === key);
    return [code, keyCode, shift];
  };
  assert.deepEqual([".", "a", "A", "7", "&", " ", "|", "+"].map(stroke), [
    ["Period", 190, false],
    ["KeyA", 65, false],
    ["KeyA", 65, true],
    ["Digit7", 55, false],
    ["Digit7", 55, true],
    ["Space", 32, false],
    ["Backslash", 220, true],
    ["Equal", 187, true],
  ]);
});

test("a chord presses in order, releases in reverse, and edits", () => {
  assert.deepEqual(brief(seen.chord.events).slice(0, 4), [
    "keydown Control",
    "keydown a",
    "keyup a",
    "keyup Control",
  ]);
  assert.equal(seen.chord.value, "W");
});

test("a press holds for 80 ms, or as long as asked", () => {
  const [short, long] = [seen.press.events.slice(0, 2), seen.press.events.slice(2)];
  assert.deepEqual(brief(short), ["keydown w", "keyup w"]);
  assert.ok(span(short) >= 60 && span(long) >= 280, `${span(short)} and ${span(long)} ms`);
});

test("a second down sends nothing and replaces the deadline", () => {
  assert.deepEqual(brief(seen.hold.events), ["keydown d", "keyup d"]);
  assert.ok(span(seen.hold.events) >= 880);
});

test("a move eases at no more than 1,200 pixels a second, and a key can be pressed meanwhile", () => {
  const { events, value: tookMs } = seen.move;
  const xs = only(events, "mousemove").map(({ x }) => x);
  assert.ok(tookMs >= 1000 && xs.length >= 10, `${xs.length} steps in ${tookMs} ms`);
  assert.deepEqual(
    xs,
    xs.toSorted((a, b) => a - b),
  );
  assert.equal(xs.at(-1), 800);
  assert.equal(events.at(-1).type, "mousemove");
  assert.equal(only(events, "keyup").length, 1);
});

test("a latest move goes 20 pixels a tick for 400 ms, and gives way", () => {
  assert.deepEqual(seen.latest.value, { afterLimit: 480, afterReplacement: 30, stopped: true });
});

test("clicks, double clicks and the wheel", () => {
  const { events, value: scrollY } = seen.buttons;
  assert.deepEqual(brief(events.filter(({ type }) => /click|contextmenu/.test(type))), [
    "click 0",
    "click 0",
    "click 0",
    "dblclick 0",
    "auxclick 1",
    "contextmenu 2",
    "auxclick 2",
  ]);
  assert.equal(scrollY, 240);
});

test("a drag carries its button, and native drag and drop completes", () => {
  assert.ok(only(seen.drag.events, "mousemove").every(({ buttons }) => buttons === 1));
  assert.equal(only(seen.drag.events, "mousemove").at(-1).x, 700);
  assert.equal(seen.drop.value, "cargo");
});

test("under pointer lock, movement sums exactly, and a fraction of a pixel is one", () => {
  assert.deepEqual(seen.lock.value, { locked: true, far: [3000, -500], tiny: [1, -1] });
});

test("a tap clicks, and a swipe scrolls", () => {
  assert.deepEqual(
    seen.tap.events.map(({ type }) => type).filter((type) => /touch|click/.test(type)),
    ["touchstart", "touchend", "click"],
  );
  assert.ok(seen.swipe.value > 200, `scrolled by ${seen.swipe.value}`);
});

test("mistakes are thrown, and say what is wrong", () => {
  const expected = [
    /unknown key "Kaboom"/,
    /unknown button "back"/,
    /x must be a finite number of pixels, not NaN/,
    /durationMs must be a positive number, not 0/,
    /"KeyQ" is already held/,
    /"left" is already held/,
    /already moving/,
  ];
  assert.equal(seen.mistakes.value.length, expected.length);
  expected.forEach((pattern, i) => assert.match(seen.mistakes.value[i], pattern));
});

test("what is still held is released at the end", () => {
  assert.deepEqual([seen["released keyup"], seen["released mouseup"]], ["Shift", 0]);
});
