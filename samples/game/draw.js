// One frame, from back to front.
import { drawEffects } from "./effects.js";
import { aimAngle, controls, game, multiplier, SHIELDS, WIDTH } from "./game.js";
import { disc, glow, polygon, ring, TURN, write } from "./paint.js";
import { drawScenery } from "./scenery.js";

const FACETS = 6;
const MUTED = "#b9aef0";
const GOLD = "#ffe08a";

/** Two pyramids base to base, turning about their axis. */
function drawCrystal(pen, { x, y, radius, hue, tilt, spin }, now) {
  glow(pen, hue, x, y, radius > 36 ? 100 : 70);
  pen.setTransform(new DOMMatrix().translate(x, y).rotate((tilt * 360) / TURN));
  const corner = (angle) => [Math.sin(angle) * radius * 0.72, (Math.cos(angle) - 1) * radius * 0.2];
  for (let i = 0; i < FACETS; i++) {
    const facing = now * spin + (i * TURN) / FACETS;
    if (Math.cos(facing) < 0) continue;
    const edge = [corner(facing - TURN / FACETS / 2), corner(facing + TURN / FACETS / 2)];
    const light = 22 * Math.cos(facing + 0.9);
    polygon(pen, `hsl(${hue} 100% ${68 + light}%)`, [...edge, [0, -radius]]);
    polygon(pen, `hsl(${hue + 14} 85% ${46 + light}%)`, [...edge, [0, radius * 1.15]]);
  }
  pen.resetTransform();
}

function streak(pen, colour, { x, y, vx, vy }, seconds, width) {
  const side = width / Math.hypot(vx, vy);
  polygon(pen, colour, [
    [x - vy * side, y + vx * side],
    [x + vy * side, y - vx * side],
    [x - vx * seconds, y - vy * seconds],
  ]);
}

function drawLight(pen, thing, hue, tailSeconds) {
  glow(pen, hue, thing.x, thing.y, 26);
  streak(pen, `hsl(${hue} 100% 76% / 0.8)`, thing, tailSeconds, 3.5);
  disc(pen, "#fff", thing.x, thing.y, 4);
}

const HULL = new Path2D("M0-36 12-6 48 18 44 26 12 17 0 23-12 17-44 26-48 18-12-6Z");
const SHADED_SIDE = new Path2D("M0-36 12-6 48 18 44 26 12 17 0 23Z");
const TRIM = new Path2D("M0-18 6 3 0 11-6 3ZM34 9 48 18 44 26 31 22ZM-34 9-48 18-44 26-31 22Z");

function drawShip(pen, now) {
  const { x, y, vx } = game.ship;
  const lean = Math.cos(aimAngle()) * 32 + vx / 70;
  glow(pen, 188, x, y + 22, 90);
  pen.setTransform(new DOMMatrix().translate(x, y + Math.sin(now * 3) * 3).rotate(lean));
  const exhaust = { x: 0, y: 18, vx: 0, vy: -46 - 8 * Math.sin(now * 47) };
  streak(pen, "#3cdcffb0", exhaust, 1, 9);
  streak(pen, "#fff", exhaust, 0.6, 5);
  for (const [shape, colour] of [
    [HULL, "#f6f3ff"],
    [SHADED_SIDE, "#b3abe6"],
    [TRIM, "#ff4f93"],
  ]) {
    pen.fillStyle = colour;
    pen.fill(shape);
  }
  pen.resetTransform();
}

function drawScoreboard(pen) {
  const label = { size: 12, colour: MUTED, spacing: 3 };
  write(pen, "SCORE", 40, 44, { ...label, align: "left" });
  write(pen, game.score.toLocaleString("en"), 39, 84, { size: 40, align: "left" });
  write(pen, `×${multiplier()}`, 40, 114, { size: 20, colour: GOLD, align: "left" });
  write(pen, "SHIELDS", WIDTH - 37, 44, { ...label, align: "right" });
  for (let i = 0; i < SHIELDS; i++) {
    pen.fillStyle = i < game.shields ? "#6ee7ff" : "#ffffff26";
    pen.fillRect(WIDTH - 62 - i * 28, 58, 22, 8);
  }
}

function drawBanner(pen, title) {
  const hint = "SPACE to start   ·   A and D to fly   ·   MOUSE to aim and fire";
  write(pen, title, WIDTH / 2 + 10, 200, { size: 88, spacing: 20 });
  write(pen, hint, WIDTH / 2, 250, { size: 17, colour: "#e2d9ff", spacing: 1.5 });
}

export function draw(pen, now) {
  drawScenery(pen, now);
  if (game.phase === "playing") {
    for (const crystal of game.crystals) drawCrystal(pen, crystal, now);
    for (const spark of game.sparks) drawLight(pen, spark, 42, 0.12);
    for (const shot of game.shots) drawLight(pen, shot, 188, 0.05);
  } else {
    drawBanner(pen, game.phase === "title" ? "AFTERGLOW" : "NIGHTFALL");
  }
  drawEffects(pen);
  drawShip(pen, now);
  if (game.phase !== "title") drawScoreboard(pen);
  ring(pen, "#ffffffc0", 2, controls.aim.x, controls.aim.y, 14);
  disc(pen, "#fff", controls.aim.x, controls.aim.y, 2);
}
