// Writes the numbers of docs/wire.md to bytes, least significant bit first.

import { encodeText } from "./text.ts";

const scratch = new Int32Array(2);

/** Returns the fewest bits that hold each of `count` two-word residuals in two's complement, or 0 if all are zero. */
export function widthOf(residuals: Int32Array, count: number): number {
  let lows = 0;
  let highs = 0;
  for (let i = 0; i < 2 * count; i += 2) {
    const low = residuals[i];
    const high = residuals[i + 1];
    lows |= low ^ (low << 1);
    highs |= high ^ ((high << 1) | (low >>> 31));
  }
  return highs ? 64 - Math.clz32(highs) : 32 - Math.clz32(lows);
}

/** Packs bits into a buffer that grows as needed. */
export class Writer {
  /** The bits of the last byte that lie beyond `#position` are always zero. Later bytes may hold anything. */
  #buffer = new Uint8Array(64);
  #position = 0;

  /** Empties the writer and keeps its memory. */
  reset(): this {
    this.#position = 0;
    return this;
  }

  /** The number of bits that have been written. */
  get bitLength(): number {
    return this.#position;
  }

  /** Discards all but the first `bitLength` bits. */
  truncate(bitLength: number): void {
    this.#position = bitLength;
    this.#buffer[bitLength >> 3] &= (1 << (bitLength & 7)) - 1;
  }

  /** Returns a view of what was written, padded with zero bits. It is valid until the next write. */
  bytes(): Uint8Array {
    return this.#buffer.subarray(0, (this.#position + 7) >> 3);
  }

  #reserve(byteCount: number): Uint8Array {
    const needed = (this.#position >> 3) + byteCount;
    if (needed > this.#buffer.length) {
      const grown = new Uint8Array(2 * needed);
      grown.set(this.#buffer);
      this.#buffer = grown;
    }
    return this.#buffer;
  }

  /** Writes up to 24 bits. */
  #put(value: number, n: number): void {
    const buffer = this.#reserve(4);
    const at = this.#position >> 3;
    const used = this.#position & 7;
    const word = (buffer[at] & ((1 << used) - 1)) | ((value & ((1 << n) - 1)) << used);
    buffer[at] = word;
    buffer[at + 1] = word >> 8;
    buffer[at + 2] = word >> 16;
    buffer[at + 3] = word >> 24;
    this.#position += n;
  }

  /** Writes the low `n` bits of a value, where `n` is at most 32. */
  bits(value: number, n: number): void {
    if (n > 24) {
      this.#put(value & 0xffff, 16);
      this.#put(value >>> 16, n - 16);
    } else {
      this.#put(value, n);
    }
  }

  bool(value: boolean): void {
    this.#put(value ? 1 : 0, 1);
  }

  /** Writes a whole number that is not negative. */
  count(value: number): void {
    const high = ((value + 1) / 2 ** 32) | 0;
    const size = high ? 63 - Math.clz32(high) : 31 - Math.clz32(value + 1);
    for (let i = 0; i <= size; i++) this.bool(i === size);
    this.bits((value + 1) | 0, Math.min(size, 32));
    if (high) this.bits(high, size - 32);
  }

  /** Writes a signed whole number. */
  int(value: number): void {
    scratch[0] = value;
    scratch[1] = Math.floor(value / 2 ** 32);
    this.vector(scratch, 1);
  }

  /** Writes a vector of one to three residuals. Each is in two words of `residuals`, with the low word first. */
  vector(residuals: Int32Array, count: number): void {
    const width = widthOf(residuals, count);
    if (width < 9) {
      this.#put((width + 3) >> 2, 2);
      if (width === 0) return;
      this.#put(width - 1, 2);
    } else {
      this.#put(3 | (Math.min(width - 9, 7) << 2), 5);
      if (width > 15) this.#put(width - 1, 6);
    }
    let omitted = 3;
    if (count > 2) {
      omitted = 0;
      while (omitted < 3 && residuals[2 * omitted] | residuals[2 * omitted + 1]) omitted++;
      this.#put(omitted + 1, 2);
    }
    for (let i = 0; i < count; i++) {
      if (i === omitted) continue;
      // Flipping the top bit adds 2^(width-1).
      if (width > 32) this.bits(residuals[2 * i], 32);
      this.bits(residuals[2 * i + ((width - 1) >> 5)] ^ (1 << (width - 1)), ((width - 1) & 31) + 1);
    }
  }

  /** Pads with zero bits up to the next byte boundary. */
  align(): void {
    this.#position = (this.#position + 7) & ~7;
  }

  /** Aligns, and writes bytes as they are. */
  raw(bytes: Uint8Array): void {
    this.align();
    this.#reserve(bytes.length).set(bytes, this.#position >> 3);
    this.#position += 8 * bytes.length;
  }

  /** Writes the number of bytes, and then the bytes. */
  counted(bytes: Uint8Array): void {
    this.count(bytes.length);
    this.raw(bytes);
  }

  text(text: string): void {
    this.counted(encodeText(text));
  }
}
