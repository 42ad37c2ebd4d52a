// A message's bubble: which cubes it reaches, and how they are numbered.

import { need } from "./reader.js";
import { vec } from "./vec.js";

/** @typedef {import("./vec.js").Vec} Vec */
/** @typedef {{radii: number[], extent: Vec, cubeSize: number, shape: number, up: number, halfHeight: number,
 *   bounds: Vec[]}} Bubble */
/** @typedef {{bubble?: Bubble, center?: Vec}} Viewpoint Without a centre it has no cubes. */

export const noLevel = 255;

const shapes = { ball: 0, disc: 1, cylinder: 2, box: 3 };
const axisCount = 3;
const noHalfHeight = 255;
const maxLevels = 8;
const maxRadius = 128;
const int32 = { min: -(2 ** 31), max: 2 ** 31 - 1 };

/**
 * @param {import("./reader.js").Reader} reader
 * @returns {Bubble}
 */
export function readBubble(reader) {
  const radii = Array.from({ length: reader.u8() }, reader.u8);
  const form = { shape: reader.u8(), up: reader.u8(), halfHeight: reader.u8() };
  reader.skip(1); // Nearest first, which a client need not know.
  const cubeSize = reader.f64();
  const margin = reader.f64();
  const low = vec(reader.i32);
  const high = vec(reader.i32);

  const radiiAscend = radii.every((radius, level) => level === 0 || radius >= radii[level - 1]);
  const outerRadius = Math.max(...radii);
  const boundsHaveCubes = low.every((at, axis) => at <= high[axis]);
  need(radii.length > 0 && radii.length <= maxLevels, "has a bubble with a bad number of levels");
  need(radiiAscend && outerRadius <= maxRadius, "has a bubble with bad radii");
  need(Object.values(shapes).includes(form.shape), "has a bubble with a bad shape");
  need(form.up < axisCount, "has a bubble with a bad up axis");
  need(form.halfHeight <= maxRadius || form.halfHeight === noHalfHeight, "has a bubble with a bad half height");
  need(Number.isFinite(cubeSize) && cubeSize > 0, "has a bubble with a bad cube size");
  need(Number.isFinite(margin) && margin >= 0, "has a bubble with a bad margin");
  need(boundsHaveCubes, "has a bubble with bad bounds");
  return { radii, cubeSize, bounds: [low, high], ...form, extent: extentOf(form, outerRadius) };
}

/**
 * @param {import("./reader.js").Reader} reader
 * @param {Bubble} bubble
 */
export function readCenter(reader, { extent }) {
  const center = vec(reader.i32);
  const fits = center.every((at, axis) => at - extent[axis] >= int32.min && at + extent[axis] <= int32.max);
  need(fits, "has a bubble that passes the 32-bit range");
  return center;
}

/**
 * How far a level reaches from the centre, along each axis.
 * @param {{shape: number, up: number, halfHeight: number}} form
 * @param {number} radius
 */
function extentOf({ shape, up, halfHeight }, radius) {
  const extent = vec(() => radius);
  if (shape !== shapes.ball && halfHeight !== noHalfHeight) extent[up] = halfHeight;
  if (shape === shapes.disc) extent[up] = 0;
  return extent;
}

/**
 * Makes a function that gives a cube's level.
 * @param {Viewpoint} viewpoint
 * @returns {(cube: Vec) => number}
 */
export function levelsAround({ bubble, center }) {
  if (!bubble || !center) return () => noLevel;
  const { shape, up, bounds } = bubble;
  const isRound = vec((axis) => Number(shape !== shapes.box && (shape !== shapes.cylinder || axis !== up)));
  const extents = bubble.radii.map((radius) => extentOf(bubble, radius));
  return (cube) => {
    if (cube.some((at, axis) => at < bounds[0][axis] || at > bounds[1][axis])) return noLevel;
    const gap = vec((axis) => Math.abs(cube[axis] - center[axis]));
    const squared = gap.reduce((sum, part, axis) => sum + isRound[axis] * part * part, 0);
    const level = bubble.radii.findIndex(
      (radius, index) => squared <= radius * radius && gap.every((part, axis) => part <= extents[index][axis]),
    );
    return level < 0 ? noLevel : level;
  };
}

/** The box round a bubble, within which a message numbers its cubes. */
export class Box {
  /** @param {Viewpoint} viewpoint */
  constructor({ bubble, center }) {
    this.low = vec((axis) => (bubble && center ? center[axis] - bubble.extent[axis] : 0));
    this.sides = vec((axis) => (bubble && center ? 2 * bubble.extent[axis] + 1 : 0));
    this.volume = this.sides[0] * this.sides[1] * this.sides[2];
  }

  /** @param {number} index Below the volume. */
  cubeAt(index) {
    const [, height, depth] = this.sides;
    const place = [Math.floor(index / depth / height), Math.floor(index / depth) % height, index % depth];
    return vec((axis) => this.low[axis] + place[axis]);
  }
}
