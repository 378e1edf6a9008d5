// Shards, shock waves and floating points. They have no part in the rules.
import { between, events } from "./game.js";
import { glow, polygon, ring, TURN, write } from "./paint.js";

let effects = [];

/** `draw` gets the pen and the part of the effect's life that has passed, from 0 to 1. */
function add(life, draw) {
  effects.push({ life, age: 0, draw });
}

const easeOut = (t) => 1 - (1 - t) ** 3;

function scatter({ x, y, hue }, count, reach) {
  for (let i = 0; i < count; i++) {
    const heading = between(0, TURN);
    const range = between(0.3, 1) * reach;
    const size = between(4, 12);
    const colour = `hsl(${hue} 100% ${between(62, 92)}%)`;
    add(between(0.6, 1.2), (pen, t) => {
      const atX = x + Math.cos(heading) * range * easeOut(t);
      const atY = y + Math.sin(heading) * range * easeOut(t) + 70 * t * t;
      const corners = [0, 2.6, 3.7].map((corner) => heading + corner + t * size);
      const place = (angle) => [atX + Math.cos(angle) * size, atY + Math.sin(angle) * size];
      polygon(pen, colour, corners.map(place));
    });
  }
}

function burst({ x, y, hue }, reach) {
  const colour = `hsl(${hue} 100% 80%)`;
  add(0.35, (pen) => glow(pen, hue, x, y, reach));
  add(0.5, (pen, t) => ring(pen, colour, 5 * (1 - t), x, y, reach * easeOut(t)));
}

function float({ x, y, points }, colour) {
  add(0.9, (pen, t) => write(pen, `+${points}`, x, y - 46 * easeOut(t), { size: 20, colour }));
}

events.addEventListener("hit", ({ detail }) => scatter(detail, 6, 70));
events.addEventListener("breach", ({ detail }) => burst({ ...detail, hue: 355 }, 170));
events.addEventListener("shatter", ({ detail }) => {
  burst(detail, 100);
  scatter(detail, 18, 170);
  float(detail, "#fff");
});
events.addEventListener("catch", ({ detail }) => {
  burst({ ...detail, hue: 42 }, 50);
  float(detail, "#ffe08a");
});

export function stepEffects(dt) {
  for (const effect of effects) effect.age += dt;
  effects = effects.filter(({ age, life }) => age < life);
}

export function drawEffects(pen) {
  for (const { age, life, draw } of effects) {
    pen.globalAlpha = 1 - (age / life) ** 2;
    draw(pen, age / life);
  }
  pen.globalAlpha = 1;
}
