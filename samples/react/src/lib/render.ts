// Draws the world of app.ts in perspective: a tiled floor, pillars, and the player's cube.
import { app } from "@/app";

type Pen = CanvasRenderingContext2D;
type Point = [x: number, y: number, z: number];

interface Box {
  x: number;
  z: number;
  height: number;
  colour: (lightness: number) => string;
}

const FOCAL_LENGTH = 720;
const TILE = 2;
const SIGHT = 30;

function project({ canvas }: Pen, [x, y, z]: Point): [number, number] {
  const { camera } = app;
  const [up, ahead] = [y - camera.y, camera.z - z];
  const [sin, cos] = [Math.sin(camera.pitch), Math.cos(camera.pitch)];
  const scale = FOCAL_LENGTH / (ahead * cos + up * sin);
  return [
    canvas.width / 2 + (x - camera.x) * scale,
    canvas.height / 2 - (up * cos - ahead * sin) * scale,
  ];
}

function face(pen: Pen, colour: string, ...corners: Point[]) {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const corner of corners) pen.lineTo(...project(pen, corner));
  pen.fill();
}

function square(pen: Pen, colour: string, [x, y, z]: Point, half: number) {
  const [left, right, far, near] = [x - half, x + half, z - half, z + half];
  face(pen, colour, [left, y, far], [right, y, far], [right, y, near], [left, y, near]);
}

/** Far things fade into the background. */
function haze(x: number, z: number) {
  return Math.max(0, Math.min(1, 2 - (2 * Math.hypot(x - app.camera.x, z - app.camera.z)) / SIGHT));
}

function drawBox(pen: Pen, { x, z, height, colour }: Box) {
  const [far, near] = [z - 0.5, z + 0.5];
  const side = x + (x < app.camera.x ? 0.5 : -0.5);
  pen.globalAlpha = haze(x, z);
  square(pen, "#0005", [x, 0, z], 0.62);
  face(pen, colour(40), [side, 0, far], [side, 0, near], [side, height, near], [side, height, far]);
  face(
    pen,
    colour(54),
    [x - 0.5, 0, near],
    [x + 0.5, 0, near],
    [x + 0.5, height, near],
    [x - 0.5, height, near],
  );
  square(pen, colour(70), [x, height, z], 0.5);
}

/** The same number from 0 to 1 for a tile every time, so that the endless floor needs no map. */
function noise(x: number, z: number) {
  return Math.abs(Math.sin(x * 12.9898 + z * 78.233) * 43758.5453) % 1;
}

export function render(pen: Pen) {
  const { camera, object } = app;
  const snap = (value: number) => Math.floor(value / TILE) * TILE;
  const boxes: Box[] = [{ ...object, height: 1, colour: (l) => `hsl(32 100% ${l + 4}%)` }];

  pen.globalAlpha = 1;
  pen.fillStyle = "#14152e";
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  for (let z = snap(camera.z - SIGHT); z < camera.z - 1; z += TILE) {
    for (let x = snap(camera.x - 20); x < camera.x + 20; x += TILE) {
      const chance = noise(x, z);
      pen.globalAlpha = haze(x, z);
      square(pen, `hsl(238 38% ${20 + chance * 5}%)`, [x, 0, z], TILE * 0.48);
      if (chance > 0.84 && x !== 0) {
        const height = 0.6 + 2 * noise(z, x);
        boxes.push({ x, z, height, colour: (l) => `hsl(${280 - height * 36} 75% ${l}%)` });
      }
    }
  }
  const aside = ({ x }: Box) => Math.abs(x - camera.x);
  for (const box of boxes.sort((a, b) => a.z - b.z || aside(b) - aside(a))) drawBox(pen, box);
}
