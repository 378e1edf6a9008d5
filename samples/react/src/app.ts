// The world of /scene. A script that imports this module gets the one that is on the screen.

const UNITS_PER_SECOND = 4;

const object = { x: 0, y: 0, z: 0 };
const camera = { x: 0, y: 5, z: 9, pitch: -0.42 };
const held = new Set<string>();

const axis = (less: string, more: string) => Number(held.has(more)) - Number(held.has(less));
const rounded = <T extends object>(values: T) =>
  Object.fromEntries(Object.entries(values).map(([key, n]) => [key, +n.toFixed(2)])) as T;

export const app = {
  object,
  camera,
  held,

  step(seconds: number) {
    const x = axis("KeyA", "KeyD");
    const z = axis("KeyW", "KeyS");
    const stride = (UNITS_PER_SECOND * seconds) / (Math.hypot(x, z) || 1);
    object.x += x * stride;
    object.z += z * stride;

    const follow = Math.min(1, 3 * seconds);
    camera.x += (object.x - camera.x) * follow;
    camera.z += (object.z + 9 - camera.z) * follow;
  },

  getSnapshot() {
    return { object: rounded(object), camera: rounded(camera) };
  },
};
