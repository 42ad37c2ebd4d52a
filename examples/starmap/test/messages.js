// Writes messages by hand, including ones that no server would. Each part is a list of bytes.

import { crc32 } from "../web/mirror.js";
export const flags = { freshStart: 1, hasBubble: 2, hasCenter: 4 };
export const tags = { remove: 1, setLevel: 2, leave: 4, enter: 5, lower: 6, removeAll: 7, patch: 8, record: 9 };

const version = 2;
const frameBytes = 18;

const int32s = (...values) => [...new Uint8Array(Int32Array.from(values).buffer)];
const doubles = (...values) => [...new Uint8Array(Float64Array.from(values).buffer)];

export const center = int32s;

export function bubble({
  radii = [0, 1],
  shape = 0,
  up = 1,
  halfHeight = 255,
  cubeSize = 10,
  margin = 0,
  low = -9,
} = {}) {
  const nearestFirst = 0;
  const bounds = int32s(low, low, low, 9, 9, 9);
  return [radii.length, ...radii, shape, up, halfHeight, nearestFirst, ...doubles(cubeSize, margin), ...bounds];
}

/** A count below 256, and steps below 128. */
export const cubes = (...steps) => [steps.length, 0, ...steps];

/** With an empty payload. */
export const patch = (cube) => [tags.patch, cube, 0];

export function message({ flagBits, epoch, sequence }, ...parts) {
  const body = parts.flat(Infinity);
  const bytes = Uint8Array.from([version, flagBits, ...int32s(frameBytes + body.length, epoch, sequence), ...body]);
  return Uint8Array.from([...bytes, ...int32s(crc32(bytes))]);
}
