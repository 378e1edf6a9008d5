// The dusk behind the game.
import { between, HEIGHT, WIDTH } from "./game.js";
import { disc, glow, graded, picture, polygon } from "./paint.js";

const HORIZON = 520;
const SUN = { x: WIDTH / 2, y: HORIZON - 78, radius: 112 };
const RANGES = [
  { height: 200, seed: 1.7, top: "#8a3a86", foot: "#e8647e" },
  { height: 140, seed: 4.2, top: "#45206e", foot: "#993878" },
  { height: 76, seed: 9.1, top: "#1a1145", foot: "#3b1a5e" },
];

function vertical(pen, from, to, ...colours) {
  return graded(pen.createLinearGradient(0, from, 0, to), ...colours);
}

function paintSky(pen) {
  const dusk = ["#090720", "#130f3c", "#2a1760", "#65247c", "#cf4a80", "#ffa070"];
  pen.fillStyle = vertical(pen, 0, HORIZON, ...dusk);
  pen.fillRect(0, 0, WIDTH, HORIZON);
  for (let i = 0; i < 260; i++) {
    const y = between(0, 340);
    const alpha = between(0.2, 1) * (1 - y / 360);
    disc(pen, `rgb(255 255 255 / ${alpha})`, between(0, WIDTH), y, between(0.5, 1.4));
  }
  glow(pen, 18, SUN.x, SUN.y, 460);
  const face = vertical(pen, SUN.y - SUN.radius, HORIZON, "#fff6c8", "#ffd07c", "#ff7d70");
  disc(pen, face, SUN.x, SUN.y, SUN.radius);
}

/** Mountains that part in the middle, to show the sun. */
function paintRange(pen, { height, seed, top, foot }) {
  const outline = [[0, HORIZON]];
  for (let x = 0; x <= WIDTH; x += 8) {
    let peak = 1;
    for (const octave of [1, 2.3, 5.1, 11.7]) {
      peak -= (0.42 * Math.abs(Math.sin((x / 150 + seed) * octave))) / octave;
    }
    const side = Math.min(1, Math.abs(x - SUN.x) / 480) ** 1.3;
    outline.push([x, HORIZON - 1.4 * height * peak * (0.06 + side)]);
  }
  outline.push([WIDTH, HORIZON]);
  polygon(pen, vertical(pen, HORIZON - height, HORIZON, top, foot), outline);
}

function paintLake(pen, shore) {
  for (let depth = 0; HORIZON + depth < HEIGHT; depth++) {
    const ripple = Math.sin(depth * 0.9) * Math.sin(depth * 0.23) * (2 + depth / 9);
    const from = HORIZON - 1 - Math.round(depth * 1.3);
    pen.drawImage(shore, 0, from, WIDTH, 1, ripple - 30, HORIZON + depth, WIDTH + 60, 1);
  }
  pen.fillStyle = vertical(pen, HORIZON, HEIGHT, "#b0287840", "#4a1468c0", "#150b38fa", "#090720");
  pen.fillRect(0, HORIZON, WIDTH, HEIGHT - HORIZON);
}

function paintBackdrop(pen) {
  const shore = picture(WIDTH, HORIZON, (off) => {
    paintSky(off);
    for (const range of RANGES) paintRange(off, range);
  });
  pen.drawImage(shore, 0, 0);
  paintLake(pen, shore);
}

const backdrop = picture(WIDTH, HEIGHT, paintBackdrop, { alpha: false });

export function drawScenery(pen, now) {
  pen.drawImage(backdrop, 0, 0);
  pen.fillStyle = "#ffd9a0";
  for (let i = 0; i < 36; i++) {
    const depth = 3 + i * 4;
    const length = 14 + depth / 3;
    const x = SUN.x + Math.sin(i * 12.9) * (70 + depth) + Math.sin(now + i) * 10;
    pen.globalAlpha = (0.3 + 0.3 * Math.sin(now * 2 + i * 5)) * (1 - depth / 170);
    pen.fillRect(x - length / 2, HORIZON + depth, length, 2);
  }
  pen.globalAlpha = 1;
}
