// Works out what a message's records change, without changing the mirror, so that a refusal leaves nothing to undo.

import { Box, levelsAround, noLevel } from "./bubble.js";
import { need } from "./reader.js";

/** @typedef {import("./vec.js").Vec} Vec */
/** @typedef {import("./reader.js").Reader} Reader */
/** @typedef {import("./bubble.js").Viewpoint} Viewpoint */
/** @typedef {{cube: Vec, from: number, to: number, payload: Uint8Array, isPatch?: boolean}} CubeChange */
/** @typedef {{body: bigint, entered: boolean, payload: Uint8Array}} BodyChange */
/** @typedef {Viewpoint & {levels: Map<string, number>, cubes: Map<string, Vec>, bodies: Set<bigint>}} Held */
/** @typedef {{maxBodies: number, maxRecords: number}} Limits `maxRecords` counts patches and the game's own records. */

const tags = { remove: 1, setLevel: 2, leave: 4, enter: 5, lower: 6, removeAll: 7, patch: 8, record: 9 };
const withPayloads = 128;
/** How often a message may name each cube of its two boxes, on average. */
const listingsACube = 2;
const nothing = new Uint8Array();

/** The order is: removals and downgrades in the old box, then implied changes, then data in the new box. */
export class Transaction {
  /** @type {CubeChange[]} */
  cubes = [];
  /** @type {BodyChange[]} */
  bodies = [];
  /** @type {Uint8Array[]} */
  records = [];

  #reader;
  #held;
  #next;
  #limits;
  #oldBox;
  #newBox;
  #finestLevelOf;
  #cubesLeft;
  #bodyCount;
  /** @type {Map<string, number>} The levels that this message has set so far. */
  #newLevels = new Map();
  /** @type {Map<bigint, boolean>} Whether the client is in each body that this message has entered or left. */
  #newBodies = new Map();
  #recordCount = 0;
  #hasRemovedAll = false;
  #isInNewBox = false;

  /**
   * @param {Reader} reader At the first record.
   * @param {Held} held
   * @param {Viewpoint & {bubble: import("./bubble.js").Bubble}} next
   * @param {Limits} limits
   */
  constructor(reader, held, next, limits) {
    this.#reader = reader;
    this.#held = held;
    this.#next = next;
    this.#limits = limits;
    this.#oldBox = new Box(held);
    this.#newBox = new Box(next);
    this.#finestLevelOf = levelsAround(next);
    this.#cubesLeft = listingsACube * (this.#oldBox.volume + this.#newBox.volume);
    this.#bodyCount = held.bodies.size;
  }

  /** Fills the lists, or throws the cause. */
  run() {
    while (!this.#reader.done) this.#readRecord();
    this.#moveToNewBox();
  }

  #readRecord() {
    const tag = this.#reader.u8();
    const kind = tag & ~withPayloads;
    const hasPayloads = tag !== kind;
    if (tag === tags.leave || tag === tags.enter) this.#readBody(tag === tags.enter);
    else if (tag === tags.remove) this.#readLowered(noLevel, false);
    else if (kind === tags.lower) this.#readLowered(this.#readLevel(), hasPayloads);
    else if (kind === tags.setLevel) this.#readData(this.#readLevel(), hasPayloads);
    else if (tag === tags.removeAll) this.#removeAll();
    else if (tag === tags.patch) this.#readPatch();
    else if (tag === tags.record) this.#readOwnRecord();
    else need(false, "has an unknown record");
  }

  #readLevel() {
    const level = this.#reader.u8();
    need(level < this.#next.bubble.radii.length, "has a level that the bubble lacks");
    return level;
  }

  /**
   * @param {number} to
   * @param {boolean} hasPayloads
   */
  #readLowered(to, hasPayloads) {
    need(!this.#isInNewBox, "has its records out of order");
    for (const { cube, payload } of this.#readCubes(this.#oldBox, hasPayloads)) {
      if (this.#levelOf(cube.join()) < to) this.#setLevel(cube, to, payload);
    }
  }

  /**
   * @param {number} to
   * @param {boolean} hasPayloads
   */
  #readData(to, hasPayloads) {
    this.#moveToNewBox();
    for (const { cube, payload } of this.#readCubes(this.#newBox, hasPayloads)) {
      need(this.#finestLevelOf(cube) <= to, "has a cube that the bubble does not reach at its level");
      this.#setLevel(cube, to, payload);
    }
  }

  /**
   * @param {Box} box
   * @param {boolean} hasPayloads
   */
  *#readCubes(box, hasPayloads) {
    const count = this.#reader.u16();
    need(count <= this.#cubesLeft, "has too many cubes");
    this.#cubesLeft -= count;
    let index = 0;
    for (let left = count; left > 0; left--) {
      index = (index + this.#readCubeNumber(box)) % box.volume;
      yield { cube: box.cubeAt(index), payload: hasPayloads ? this.#reader.payload() : nothing };
    }
  }

  /** @param {Box} box */
  #readCubeNumber(box) {
    const number = Number(this.#reader.varint());
    need(number < box.volume, "has a cube outside its box");
    return number;
  }

  #removeAll() {
    need(!this.#isInNewBox && !this.#hasRemovedAll && this.cubes.length === 0, "has its records out of order");
    this.#hasRemovedAll = true;
    this.#lowerTo(() => noLevel);
  }

  #readPatch() {
    this.#countRecord();
    this.#moveToNewBox();
    const cube = this.#newBox.cubeAt(this.#readCubeNumber(this.#newBox));
    const level = this.#levelOf(cube.join());
    need(level !== noLevel, "patches a cube that is not held");
    this.cubes.push({ cube, from: level, to: level, payload: this.#reader.payload(), isPatch: true });
  }

  #readOwnRecord() {
    this.#countRecord();
    this.records.push(this.#reader.payload());
  }

  #countRecord() {
    this.#recordCount++;
    need(this.#recordCount <= this.#limits.maxRecords, "has too many records");
  }

  /** @param {boolean} entered */
  #readBody(entered) {
    const body = this.#reader.varint();
    const payload = entered ? this.#reader.payload() : nothing;
    const isInside = this.#newBodies.get(body) ?? this.#held.bodies.has(body);
    if (isInside === entered) return;
    const { maxBodies } = this.#limits;
    this.#bodyCount += entered ? 1 : -1;
    // A message may leave every body and enter as many.
    need(this.#bodyCount <= maxBodies && this.bodies.length < 2 * maxBodies, "has too many bodies");
    this.#newBodies.set(body, entered);
    this.bodies.push({ body, entered, payload });
  }

  /** Lists, once, the removals and downgrades that a message leaves for the client to work out. */
  #moveToNewBox() {
    if (this.#isInNewBox) return;
    this.#isInNewBox = true;
    const { bubble, center } = this.#next;
    if (bubble === this.#held.bubble && String(center) === String(this.#held.center)) return;
    const keepsCubes = bubble.cubeSize === this.#held.bubble?.cubeSize;
    this.#lowerTo(keepsCubes ? this.#finestLevelOf : () => noLevel);
  }

  /** @param {(cube: Vec) => number} finestLevelOf */
  #lowerTo(finestLevelOf) {
    for (const [key, cube] of this.#held.cubes) {
      const to = finestLevelOf(cube);
      if (this.#levelOf(key) < to) this.#setLevel(cube, to, nothing);
    }
  }

  /** @param {string} key */
  #levelOf(key) {
    return this.#newLevels.get(key) ?? this.#held.levels.get(key) ?? noLevel;
  }

  /**
   * @param {Vec} cube
   * @param {number} to
   * @param {Uint8Array} payload
   */
  #setLevel(cube, to, payload) {
    const key = cube.join();
    this.cubes.push({ cube, from: this.#levelOf(key), to, payload });
    this.#newLevels.set(key, to);
  }
}
