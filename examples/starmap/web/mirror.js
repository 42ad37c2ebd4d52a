// The client's side of lodkit's wire format, version 1. docs/wire-format.md has every byte.

/** @typedef {[number, number, number]} Vec */
/** @typedef {{radii: number[], extent: Vec, cubeSize: number}} Bubble */
/** @typedef {{cube: Vec, from: number, to: number, payload: Uint8Array}} CubeChange */
/** @typedef {{body: bigint, entered: boolean, payload: Uint8Array}} BodyChange */
/** @typedef {{freshStart: boolean, cubes: CubeChange[], bodies: BodyChange[]}} Received */

export const noLevel = 255;

const flags = { freshStart: 1, hasBubble: 2, hasCenter: 4 };
const tags = { remove: 1, setLevel: 2, edit: 3, leave: 4, enter: 5, withPayloads: 128 };
const nothing = new Uint8Array();

const crcTable = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
  return crc;
});

/** @param {Uint8Array} bytes */
const crc32 = (bytes) => ~bytes.reduce((crc, byte) => (crc >>> 8) ^ crcTable[(crc ^ byte) & 255], ~0) >>> 0;

/**
 * @param {boolean} condition
 * @param {string} cause
 */
function need(condition, cause) {
  if (!condition) throw new Error(`the message ${cause}`);
}

/** Reads little-endian numbers, and throws past the end. */
export class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get done() {
    return this.at === this.bytes.length;
  }

  /** @param {number} size */
  skip(size) {
    need(size <= this.bytes.length - this.at, "is cut short");
    return (this.at += size) - size;
  }

  u8 = () => this.view.getUint8(this.skip(1));
  u16 = () => this.view.getUint16(this.skip(2), true);
  u32 = () => this.view.getUint32(this.skip(4), true);
  i32 = () => this.view.getInt32(this.skip(4), true);
  f32 = () => this.view.getFloat32(this.skip(4), true);
  f64 = () => this.view.getFloat64(this.skip(8), true);

  varint() {
    for (let value = 0n, shift = 0n; ; shift += 7n) {
      const byte = this.u8();
      need(shift < 63n || byte < 2, "has a number that is too long");
      value |= BigInt(byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  payload() {
    return this.bytes.subarray(this.skip(Number(this.varint())), this.at);
  }
}

/**
 * @param {(axis: number) => number} make
 * @returns {Vec}
 */
export const vec = (make) => [make(0), make(1), make(2)];

/**
 * @param {Reader} reader
 * @returns {Bubble}
 */
function readBubble(reader) {
  const radii = Array.from({ length: reader.u8() }, reader.u8);
  const [shape, up, halfHeight] = [reader.u8(), reader.u8(), reader.u8(), reader.u8()];
  const cubeSize = reader.f64();
  reader.skip(8 + 24); // The margin and the bounds, which a client need not know.
  const radius = Math.max(...radii);
  const height = shape === 1 ? 0 : shape === 0 || halfHeight === 255 ? radius : halfHeight;
  return { radii, cubeSize, extent: vec((axis) => (axis === up ? height : radius)) };
}

/**
 * Reads one record's cubes, which are numbered within the box round a bubble.
 * @param {Reader} reader
 * @param {Bubble | undefined} bubble
 * @param {Vec | undefined} center
 */
function* readCubes(reader, bubble, center) {
  if (!bubble || !center) throw new Error("the message has cubes but no centre");
  const [width, height, depth] = bubble.extent.map((reach) => 2 * reach + 1);
  for (let left = reader.u16(), index = 0; left > 0; left--) {
    index = (index + Number(reader.varint())) % (width * height * depth);
    const place = [Math.floor(index / depth / height), Math.floor(index / depth) % height, index % depth];
    yield vec((axis) => center[axis] - bubble.extent[axis] + place[axis]);
  }
}

export class Mirror {
  /** @type {Map<string, number>} Levels, by "x,y,z". */
  levels = new Map();
  /** @type {Set<bigint>} */
  bodies = new Set();
  /** @type {Bubble | undefined} */
  bubble;
  /** @type {Vec | undefined} */
  center;
  /** @type {{epoch: number, sequence: number} | undefined} */
  #last;

  /**
   * Applies all of a message, or throws the cause and changes nothing.
   * @param {Uint8Array} message
   * @returns {Received}
   */
  apply(message) {
    const reader = new Reader(message.subarray(0, -4));
    need(reader.u8() === 1, "has an unknown version");
    const [flagBits, length, epoch, sequence] = [reader.u8(), reader.u32(), reader.u32(), reader.u32()];
    need(length === message.length && new Reader(message.subarray(-4)).u32() === crc32(reader.bytes), "is corrupt");
    const freshStart = (flagBits & flags.freshStart) !== 0;
    this.#checkOrder(freshStart, epoch, sequence);

    const bubble = flagBits & flags.hasBubble ? readBubble(reader) : this.bubble;
    const center = flagBits & flags.hasCenter ? vec(reader.i32) : undefined;
    /** @type {Received} */
    const received = { freshStart, cubes: [], bodies: [] };
    while (!reader.done) this.#readRecord(reader, bubble, center, received);

    this.#commit(received);
    Object.assign(this, { bubble, center });
    this.#last = { epoch, sequence };
    return received;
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

  /**
   * @param {Reader} reader
   * @param {Bubble | undefined} bubble
   * @param {Vec | undefined} center
   * @param {Received} received
   */
  #readRecord(reader, bubble, center, received) {
    const tag = reader.u8();
    if (tag === tags.leave || tag === tags.enter) {
      const entered = tag === tags.enter;
      received.bodies.push({ body: reader.varint(), entered, payload: entered ? reader.payload() : nothing });
      return;
    }
    const removes = tag === tags.remove;
    need(removes || [tags.setLevel, tags.edit].includes(tag & ~tags.withPayloads), "has an unknown record");
    const to = removes ? noLevel : reader.u8();
    for (const cube of removes ? readCubes(reader, this.bubble, this.center) : readCubes(reader, bubble, center)) {
      received.cubes.push({ cube, from: noLevel, to, payload: tag & tags.withPayloads ? reader.payload() : nothing });
    }
  }

  /** @param {Received} received */
  #commit({ freshStart, cubes, bodies }) {
    if (freshStart) {
      this.levels.clear();
      this.bodies.clear();
    }
    for (const change of cubes) {
      const key = change.cube.join();
      change.from = this.levels.get(key) ?? noLevel;
      if (change.to === noLevel) this.levels.delete(key);
      else this.levels.set(key, change.to);
    }
    for (const { body, entered } of bodies) this.bodies[entered ? "add" : "delete"](body);
  }
}
