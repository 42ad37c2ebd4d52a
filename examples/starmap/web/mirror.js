// The client's side of lodkit's wire format, version 2. docs/wire-format.md has every byte.

import { noLevel, readBubble, readCenter } from "./bubble.js";
import { Reader, need } from "./reader.js";
import { Transaction } from "./transaction.js";

/** @typedef {import("./transaction.js").CubeChange} CubeChange */
/** @typedef {import("./transaction.js").BodyChange} BodyChange */
/** @typedef {{freshStart: boolean, cubes: CubeChange[], bodies: BodyChange[], records: Uint8Array[]}} Received */

const version = 2;
const checksumBytes = 4;
const flags = { freshStart: 1, hasBubble: 2, hasCenter: 4 };
const knownFlags = flags.freshStart | flags.hasBubble | flags.hasCenter;
/** The same as lodkit's `MirrorOptions`. */
const defaultLimits = { maxMessageBytes: 64 << 20, maxBodies: 1 << 20, maxRecords: 1 << 16 };

const crcTable = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
  return crc;
});

/** @param {Uint8Array} bytes */
export const crc32 = (bytes) => ~bytes.reduce((crc, byte) => (crc >>> 8) ^ crcTable[(crc ^ byte) & 255], ~0) >>> 0;

/** @returns {import("./transaction.js").Held} */
const nothingHeld = () => ({ levels: new Map(), cubes: new Map(), bodies: new Set() });

export class Mirror {
  #limits;
  #held = nothingHeld();
  /** @type {{epoch: number, sequence: number} | undefined} */
  #last;

  /** @param {Partial<typeof defaultLimits>} limits */
  constructor(limits = {}) {
    this.#limits = { ...defaultLimits, ...limits };
  }

  /** By "x,y,z". */
  get levels() {
    return this.#held.levels;
  }

  get bodies() {
    return this.#held.bodies;
  }

  get bubble() {
    return this.#held.bubble;
  }

  get center() {
    return this.#held.center;
  }

  /**
   * Applies all of a message, or throws the cause and changes nothing.
   * @param {Uint8Array} message
   * @returns {Received}
   */
  apply(message) {
    const reader = new Reader(message.subarray(0, -checksumBytes));
    const { flagBits, epoch, sequence } = this.#readHeader(reader, message);
    const freshStart = (flagBits & flags.freshStart) !== 0;
    this.#checkOrder(freshStart, epoch, sequence);

    const held = freshStart ? nothingHeld() : this.#held;
    const bubble = flagBits & flags.hasBubble ? readBubble(reader) : held.bubble;
    need(bubble !== undefined, "is a fresh start with no bubble");
    const center = flagBits & flags.hasCenter ? readCenter(reader, bubble) : undefined;
    const transaction = new Transaction(reader, held, { bubble, center }, this.#limits);
    transaction.run();

    const { cubes, bodies, records } = transaction;
    this.#held = { ...held, bubble, center };
    this.#last = { epoch, sequence };
    for (const change of cubes) this.#applyCube(change);
    for (const change of bodies) this.#applyBody(change);
    return { freshStart, cubes, bodies, records };
  }

  /**
   * @param {Reader} reader Of all but the checksum.
   * @param {Uint8Array} message
   */
  #readHeader(reader, message) {
    need(reader.u8() === version, "has an unknown version");
    need(message.length <= this.#limits.maxMessageBytes, "is too long");
    const header = { flagBits: reader.u8(), length: reader.u32(), epoch: reader.u32(), sequence: reader.u32() };
    const checksum = new Reader(message.subarray(-checksumBytes)).u32();
    need(header.length === message.length && checksum === crc32(reader.bytes), "is corrupt");
    need((header.flagBits & ~knownFlags) === 0, "has an unknown flag");
    return header;
  }

  /**
   * @param {boolean} freshStart
   * @param {number} epoch
   * @param {number} sequence
   */
  #checkOrder(freshStart, epoch, sequence) {
    const epochsAhead = this.#last ? (epoch - this.#last.epoch) | 0 : 1;
    const ahead = (sequence - (this.#last?.sequence ?? 0)) | 0;
    need(epochsAhead >= 0, "is from before the last fresh start");
    need(epochsAhead > 0 || (ahead > 0 && !freshStart), "has been applied already");
    need(epochsAhead > 0 ? freshStart : ahead === 1, "follows one that never arrived");
  }

  /** @param {CubeChange} change */
  #applyCube({ cube, to }) {
    const { levels, cubes } = this.#held;
    const key = cube.join();
    if (to === noLevel) {
      levels.delete(key);
      cubes.delete(key);
    } else {
      levels.set(key, to);
      cubes.set(key, cube);
    }
  }

  /** @param {BodyChange} change */
  #applyBody({ body, entered }) {
    if (entered) this.bodies.add(body);
    else this.bodies.delete(body);
  }
}
