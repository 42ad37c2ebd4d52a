/** @typedef {[number, number, number]} Vec */

/**
 * @param {(axis: number) => number} make
 * @returns {Vec}
 */
export const vec = (make) => [make(0), make(1), make(2)];

/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** @type {<T extends {at: Vec}>(things: Iterable<T>, to: Vec) => T | undefined} */
export const nearest = (things, to) => {
  let best;
  for (const thing of things) if (!best || distance(thing.at, to) < distance(best.at, to)) best = thing;
  return best;
};
