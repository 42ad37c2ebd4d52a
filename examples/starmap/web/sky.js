// What the page holds: the payloads that galaxy.cpp writes, kept in step with the mirror.

import { noLevel } from "./bubble.js";
import { Mirror } from "./mirror.js";
import { Reader } from "./reader.js";
import { vec } from "./vec.js";

/** @typedef {import("./vec.js").Vec} Vec */
/** @typedef {{at: Vec, heat?: number}} Star A coarse one has no heat. */
/** @typedef {{at: Vec, radius: number, tint: number}} Orb */
/** @typedef {Orb & {isPlanet: boolean, sun: Vec, children: Orb[]}} System */

const rawCoordinateBytes = 12;
const bytesAStar = [7, 3];

/**
 * @param {import("./mirror.js").CubeChange} change
 * @param {number} cubeSize
 * @returns {Star[]}
 */
function readStars({ cube, to, payload }, cubeSize) {
  const reader = new Reader(payload);
  const stars = [];
  while (!reader.done) {
    const at = vec((axis) => (cube[axis] + (to === 0 ? reader.u16() / 65536 : (reader.u8() + 0.5) / 256)) * cubeSize);
    stars.push(to === 0 ? { at, heat: reader.u8() } : { at });
  }
  return stars;
}

/**
 * @param {Uint8Array} payload
 * @returns {System}
 */
function readSystem(payload) {
  const reader = new Reader(payload);
  const isPlanet = reader.u8() === 1;
  const middle = vec(reader.f64);
  const sun = vec((axis) => middle[axis] - reader.f32());
  const own = { at: middle, radius: reader.f32(), tint: reader.u8() };
  const children = [];
  while (!reader.done) {
    children.push({ at: vec((axis) => middle[axis] + reader.f32()), radius: reader.f32(), tint: reader.u8() });
  }
  return { ...own, isPlanet, sun, children };
}

export class Sky {
  mirror = new Mirror();
  /** @type {Map<string, Star[]>} Only the cubes that have any. */
  cubes = new Map();
  /** @type {Map<bigint, System>} */
  systems = new Map();
  /** @type {number | undefined} The largest radius that the server grants, once this connection has said. */
  radiusCap;
  bytesReceived = 0;
  /** What sending the whole bubble on each change of cube or radius would have taken. It never falls. */
  bytesToResend = 0;
  /** The two totals when the bubble last changed. */
  #atLastChange = { received: 0, toResend: 0 };

  /**
   * @param {Uint8Array} message Throws if the mirror refuses it.
   * @returns {import("./mirror.js").Received}
   */
  apply(message) {
    const before = this.#bubbleKey();
    const received = this.mirror.apply(message);
    const { freshStart, cubes, bodies, records } = received;
    if (freshStart) {
      this.cubes.clear();
      this.systems.clear();
    }
    for (const change of cubes) this.#applyCube(change);
    for (const { body, entered, payload } of bodies) {
      if (entered) this.systems.set(body, readSystem(payload));
      else this.systems.delete(body);
    }
    for (const record of records) this.radiusCap = new Reader(record).u8();
    this.#countBytes(message.length, freshStart || this.#bubbleKey() !== before);
    return received;
  }

  /** For a new connection. The stars stay in view until its fresh start. */
  forgetServer() {
    this.mirror = new Mirror();
    this.radiusCap = undefined;
  }

  #bubbleKey() {
    return `${this.mirror.center} ${this.mirror.bubble?.radii}`;
  }

  /**
   * @param {number} length Of a message.
   * @param {boolean} bubbleChanged
   */
  #countBytes(length, bubbleChanged) {
    if (bubbleChanged) this.#atLastChange = { received: this.bytesReceived, toResend: this.bytesToResend };
    this.bytesReceived += length;
    // A server that resent everything would still send the headers and the solar systems.
    const sinceChange = Math.max(this.#bubbleBytes(), this.bytesReceived - this.#atLastChange.received);
    this.bytesToResend = Math.max(this.bytesToResend, this.#atLastChange.toResend + sinceChange);
  }

  /** @param {import("./mirror.js").CubeChange} change */
  #applyCube(change) {
    const key = change.cube.join();
    const downgraded = change.to > change.from && change.to !== noLevel;
    const stars = downgraded
      ? (this.cubes.get(key) ?? []).map(({ at }) => ({ at }))
      : readStars(change, this.mirror.bubble?.cubeSize ?? 0);
    if (stars.length > 0) this.cubes.set(key, stars);
    else this.cubes.delete(key);
  }

  #bubbleBytes() {
    let bytes = rawCoordinateBytes * this.mirror.levels.size;
    for (const stars of this.cubes.values()) bytes += stars.length * bytesAStar[stars[0].heat === undefined ? 1 : 0];
    return bytes;
  }

  counts() {
    const systems = [...this.systems.values()];
    /** @param {boolean} isPlanet */
    const children = (isPlanet) => systems.filter((s) => s.isPlanet === isPlanet).flatMap((s) => s.children).length;
    const stars = [...this.cubes.values()].flat();
    return {
      cubes: this.mirror.levels.size,
      stars: stars.length,
      coloured: stars.filter((star) => star.heat !== undefined).length,
      planets: children(false),
      moons: children(true),
    };
  }
}
