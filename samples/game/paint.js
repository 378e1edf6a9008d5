// Aids for painting. Whatever is soft or graded is painted once and then only copied, which keeps
// a frame cheap on a machine with no GPU.

export const TURN = 2 * Math.PI;

/** Paints a picture once, off the screen. */
export function picture(width, height, paint, options) {
  const canvas = new OffscreenCanvas(width, height);
  paint(canvas.getContext("2d", options));
  return canvas.transferToImageBitmap();
}

/** Spreads colours evenly along a gradient. */
export function graded(gradient, ...colours) {
  colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
  return gradient;
}

export function polygon(pen, fill, points) {
  pen.fillStyle = fill;
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.fill();
}

export function disc(pen, fill, x, y, radius) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

export function ring(pen, stroke, width, x, y, radius) {
  pen.strokeStyle = stroke;
  pen.lineWidth = width;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.stroke();
}

export function write(pen, text, x, y, { size, colour = "#fff", align = "center", spacing = 0 }) {
  pen.font = `600 ${size}px "Helvetica Neue", Arial, sans-serif`;
  Object.assign(pen, { fillStyle: colour, textAlign: align, letterSpacing: `${spacing}px` });
  pen.fillText(text, x, y);
}

const glows = new Map();

/** A soft light. Each hue and radius is kept, so use few. */
export function glow(pen, hue, x, y, radius) {
  const key = `${hue} ${radius}`;
  if (!glows.has(key)) {
    const shades = [0.7, 0.34, 0.12, 0.03, 0].map((alpha) => `hsl(${hue} 100% 66% / ${alpha})`);
    const paint = (off) => {
      const spread = off.createRadialGradient(radius, radius, 0, radius, radius, radius);
      disc(off, graded(spread, ...shades), radius, radius, radius);
    };
    glows.set(key, picture(2 * radius, 2 * radius, paint));
  }
  // On whole pixels, this is a plain copy with no resampling.
  pen.drawImage(glows.get(key), Math.round(x - radius), Math.round(y - radius));
}
