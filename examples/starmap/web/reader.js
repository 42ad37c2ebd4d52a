// Reads the numbers and payloads of a message.

/**
 * Refuses the message unless the condition holds.
 * @param {boolean} condition
 * @param {string} cause
 * @returns {asserts condition}
 */
export function need(condition, cause) {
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
