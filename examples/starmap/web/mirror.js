// The client's side of lodkit's wire format, version 2. docs/wire-format.md has every byte.

/** @typedef {[number, number, number]} Vec */
/** @typedef {{radii: number[], extent: Vec, cubeSize: number, shape: number, up: number, halfHeight: number,
 *   bounds: Vec[]}} Bubble */
/** @typedef {{cube: Vec, from: number, to: number, payload: Uint8Array, isPatch?: boolean}} CubeChange */
/** @typedef {{body: bigint, entered: boolean, payload: Uint8Array}} BodyChange */
/** @typedef {{freshStart: boolean, cubes: CubeChange[], bodies: BodyChange[], records: Uint8Array[]}} Received */

export const noLevel = 255;

const flags = { freshStart: 1, hasBubble: 2, hasCenter: 4 };
const tags = { remove: 1, setLevel: 2, leave: 4, enter: 5, lower: 6, removeAll: 7, patch: 8, record: 9 };
const withPayloads = 128;
const shapes = { ball: 0, disc: 1, cylinder: 2, box: 3 };
const noHalfHeight = 255;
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
  reader.skip(8); // The margin, which a client need not know.
  const bounds = [vec(reader.i32), vec(reader.i32)];
  const form = { shape, up, halfHeight };
  return { radii, cubeSize, bounds, ...form, extent: extentOf(form, Math.max(...radii)) };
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
 * Makes a function that gives a cube's level in the bubble round this centre.
 * @param {Bubble} bubble
 * @param {Vec} center
 * @returns {(cube: Vec) => number}
 */
function levelsAround(bubble, center) {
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

/**
 * Reads cubes, which are numbered within the box round a bubble.
 * @param {Reader} reader
 * @param {number} count
 * @param {Bubble | undefined} bubble
 * @param {Vec | undefined} center
 */
function* readCubes(reader, count, bubble, center) {
  if (!bubble || !center) throw new Error("the message has cubes but no centre");
  const [width, height, depth] = bubble.extent.map((reach) => 2 * reach + 1);
  for (let left = count, index = 0; left > 0; left--) {
    index = (index + Number(reader.varint())) % (width * height * depth);
    const place = [Math.floor(index / depth / height), Math.floor(index / depth) % height, index % depth];
    yield vec((axis) => center[axis] - bubble.extent[axis] + place[axis]);
  }
}

/** @typedef {{removesAll: boolean, lowered: CubeChange[], data: CubeChange[]}} CubeRecords */

export class Mirror {
  /** @type {Map<string, number>} Levels, by "x,y,z". */
  levels = new Map();
  /** @type {Map<string, Vec>} The same cubes. */
  #cubes = new Map();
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
    need(reader.u8() === 2, "has an unknown version");
    const [flagBits, length, epoch, sequence] = [reader.u8(), reader.u32(), reader.u32(), reader.u32()];
    need(length === message.length && new Reader(message.subarray(-4)).u32() === crc32(reader.bytes), "is corrupt");
    const freshStart = (flagBits & flags.freshStart) !== 0;
    this.#checkOrder(freshStart, epoch, sequence);

    const bubble = flagBits & flags.hasBubble ? readBubble(reader) : this.bubble;
    const center = flagBits & flags.hasCenter ? vec(reader.i32) : undefined;
    /** @type {Received} */
    const received = { freshStart, cubes: [], bodies: [], records: [] };
    /** @type {CubeRecords} */
    const records = { removesAll: false, lowered: [], data: [] };
    while (!reader.done) this.#readRecord(reader, bubble, center, records, received);

    if (freshStart) this.#clear();
    for (const change of records.lowered)
      if ((this.levels.get(change.cube.join()) ?? noLevel) < change.to) this.#change(change, received);
    const keepsCubes = !records.removesAll && bubble?.cubeSize === this.bubble?.cubeSize;
    if (!keepsCubes || bubble !== this.bubble || String(center) !== String(this.center))
      this.#lowerTo(keepsCubes && bubble && center ? levelsAround(bubble, center) : () => noLevel, received);
    for (const change of records.data) this.#change(change, received);
    received.bodies = received.bodies.filter((change) => this.#visit(change));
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
   * @param {CubeRecords} records
   * @param {Received} received
   */
  #readRecord(reader, bubble, center, records, received) {
    const tag = reader.u8();
    const kind = tag & ~withPayloads;
    /** @type {(cube: Vec, to: number) => CubeChange} */
    const change = (cube, to) => ({ cube, from: noLevel, to, payload: tag === kind ? nothing : reader.payload() });
    if (tag === tags.leave || tag === tags.enter) {
      const entered = tag === tags.enter;
      received.bodies.push({ body: reader.varint(), entered, payload: entered ? reader.payload() : nothing });
    } else if (tag === tags.record) {
      received.records.push(reader.payload());
    } else if (tag === tags.removeAll) {
      records.removesAll = true;
    } else if (tag === tags.patch) {
      const [cube] = readCubes(reader, 1, bubble, center);
      records.data.push({ ...change(cube, noLevel), payload: reader.payload(), isPatch: true });
    } else if (kind === tags.setLevel) {
      const to = reader.u8();
      for (const cube of readCubes(reader, reader.u16(), bubble, center)) records.data.push(change(cube, to));
    } else {
      need(tag === tags.remove || kind === tags.lower, "has an unknown record");
      const to = tag === tags.remove ? noLevel : reader.u8();
      for (const cube of readCubes(reader, reader.u16(), this.bubble, this.center))
        records.lowered.push(change(cube, to));
    }
  }

  #clear() {
    this.levels.clear();
    this.#cubes.clear();
    this.bodies.clear();
  }

  /**
   * The removals and downgrades that a message leaves for the client to work out.
   * @param {(cube: Vec) => number} levelOf
   * @param {Received} received
   */
  #lowerTo(levelOf, received) {
    for (const [key, cube] of this.#cubes) {
      const [from, to] = [this.levels.get(key) ?? noLevel, levelOf(cube)];
      if (to > from) this.#change({ cube, from, to, payload: nothing }, received);
    }
  }

  /**
   * @param {CubeChange} change
   * @param {Received} received
   */
  #change(change, received) {
    const key = change.cube.join();
    change.from = this.levels.get(key) ?? noLevel;
    if (change.isPatch) change.to = change.from;
    received.cubes.push(change);
    if (change.to === noLevel) {
      this.levels.delete(key);
      this.#cubes.delete(key);
    } else {
      this.levels.set(key, change.to);
      this.#cubes.set(key, change.cube);
    }
  }

  /**
   * Whether it changed anything.
   * @param {BodyChange} change
   */
  #visit({ body, entered }) {
    if (this.bodies.has(body) === entered) return false;
    this.bodies[entered ? "add" : "delete"](body);
    return true;
  }
}
