// Steers the pilot by keys, mouse and touch.

/** @typedef {import("./pilot.js").Pilot} Pilot */
/** @typedef {{x: number, y: number}} Point In pixels. */

const pixelsARadian = 400;
/** Fingers that move this far fly as far as a key does in a second. */
const pixelsASecond = 150;

/** @param {Pilot} pilot */
export function steerByKeys(pilot) {
  addEventListener("keydown", ({ code, repeat, ctrlKey, metaKey, altKey }) => {
    // A chord is the browser's, and it may swallow the release of a key that is already down.
    if (ctrlKey || metaKey || altKey) pilot.keys.clear();
    else if (!repeat) pilot.keys.add(code);
  });
  addEventListener("keyup", ({ code }) => pilot.keys.delete(code));
  addEventListener("blur", () => pilot.keys.clear());
}

/**
 * One pointer looks round. Two pinch to fly forward and back, and drag the sky sideways, up and down.
 * @param {Pilot} pilot
 * @param {HTMLElement} view
 */
export function steerByPointers(pilot, view) {
  /** @type {Map<number, Point>} The pointers that are down. */
  const pointers = new Map();

  view.addEventListener("pointerdown", ({ pointerId, x, y }) => {
    view.setPointerCapture(pointerId);
    pointers.set(pointerId, { x, y });
  });
  view.addEventListener("pointerup", ({ pointerId }) => pointers.delete(pointerId));
  view.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  view.addEventListener("pointermove", ({ pointerId, x, y }) => {
    const from = pointers.get(pointerId);
    if (!from) return;
    const other = [...pointers.values()].find((each) => each !== from);
    pointers.set(pointerId, { x, y });
    const [right, down] = [x - from.x, y - from.y];
    if (!other) return pilot.turn(right / pixelsARadian, down / pixelsARadian);

    const spread = Math.hypot(x - other.x, y - other.y) - Math.hypot(from.x - other.x, from.y - other.y);
    // The point between the fingers moves half as far as the one finger did.
    pilot.move([-right / 2, down / 2, spread], 1 / pixelsASecond);
  });
}
