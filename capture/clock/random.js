// Math.random for --seed: the generator sfc32, with a stream of its own for each name.

/**
 * @param {number} seed
 * @param {() => string} nameStream is asked at the first use
 */
export function seedRandom(seed, nameStream) {
  /** @type {Int32Array | undefined} */
  let words;

  /** @param {Int32Array} state */
  function next(state) {
    const [a, b, c, counter] = state;
    const result = (a + b + counter) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    state[3] = counter + 1;
    return result >>> 0;
  }

  function begin() {
    const state = Int32Array.of(0x9e3779b9, seed, 0, 1);
    for (const character of nameStream().padEnd(16)) {
      state[2] ^= character.charCodeAt(0);
      next(state);
    }
    for (let i = 0; i < 16; i++) next(state);
    return state;
  }

  Math.random = new Proxy(Math.random, { apply: () => next((words ??= begin())) / 2 ** 32 });
}

/** A document's place among the frames, and its path: the port differs from run to run. */
export function placeOfDocument() {
  let place = location.protocol === "blob:" ? "" : location.pathname;
  for (let frame = /** @type {Window} */ (window); frame !== frame.parent; frame = frame.parent) {
    const { parent } = frame;
    place += ` ${Array.from({ length: parent.length }, (_, i) => parent[i]).indexOf(frame)}`;
  }
  return place;
}
