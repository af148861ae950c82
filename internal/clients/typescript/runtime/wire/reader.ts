// Reads the numbers of docs/wire.md from bytes, least significant bit first.

import { malformed } from "./errors.ts";
import { decodeText } from "./text.ts";

const scratch = new Int32Array(2);

/** Unpacks what a `Writer` packed. Every failure throws a `WireError`. */
export class Reader {
  /**
   * How many bytes of blobs edits may still make. It is -1 if blobs are plain texts, and otherwise each changed blob
   * starts with the bit that says whether edits follow.
   */
  editRoom = -1;
  /** The position of the next bit, counted from the start of the array. */
  position = 0;
  #bytes: Uint8Array = new Uint8Array(0);
  /** The position after the last bit of the input. */
  #end = 0;

  /** Starts to read the bytes from `start` up to `end`. */
  reset(bytes: Uint8Array, start = 0, end = bytes.length): this {
    this.#bytes = bytes;
    this.position = 8 * start;
    this.#end = 8 * end;
    this.editRoom = -1;
    return this;
  }

  /** The number of bits that are left. */
  get remaining(): number {
    return this.#end - this.position;
  }

  /** Returns at least the next 25 bits without consuming them. Bits beyond the input have no meaning. */
  peek(): number {
    const bytes = this.#bytes;
    const at = this.position >> 3;
    const word =
      at + 3 < bytes.length
        ? bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
        : lastWord(bytes, at);
    return word >> (this.position & 7);
  }

  /** Reads up to 24 bits. */
  #take(n: number): number {
    const value = this.peek() & ((1 << n) - 1);
    this.position += n;
    if (this.position > this.#end) malformed("it ends early");
    return value;
  }

  /** Reads up to 32 bits as a lane holds them, so the result is negative if the 32nd bit is set. */
  word(n: number): number {
    return n > 24 ? this.#take(16) | (this.#take(n - 16) << 16) : this.#take(n);
  }

  /** Reads an unsigned number of up to 32 bits. */
  bits(n: number): number {
    return this.word(n) >>> 0;
  }

  bool(): boolean {
    return this.#take(1) > 0;
  }

  /** Reads a count, and refuses one that a `number` cannot hold. */
  count(): number {
    const next = this.peek();
    const zeros = 31 - Math.clz32(next & -next);
    if (zeros >= 0 && zeros < 12) return (this.#take(2 * zeros + 1) >> (zeros + 1)) + (1 << zeros) - 1;

    let size = 0;
    while (!this.bool()) size++;
    if (size < 30) return this.word(size) + (1 << size) - 1;
    if (size > 53) malformed("a number is too wide");
    return safe(this.bits(30) - 1 + this.bits(size - 30) * 2 ** 30 + 2 ** size);
  }

  /** Reads a count, and refuses it unless it is less than `limit`. */
  below(limit: number): number {
    const count = this.count();
    return count < limit ? count : malformed("a count is too large");
  }

  /** Reads a signed number, and refuses one that a `number` cannot hold. */
  int(): number {
    this.vector(scratch, 1);
    return safe(scratch[1] * 2 ** 32 + (scratch[0] >>> 0));
  }

  /** Reads a vector of one to three residuals. Each is stored in two words of `residuals`, with the low word first. */
  vector(residuals: Int32Array, count: number): void {
    // The whole header is within one peek. This is the hottest code of a client.
    const header = this.peek();
    const widthClass = header & 3;
    let headerBits = widthClass > 2 ? 5 : widthClass > 0 ? 4 : 2;
    let width = widthClass && 4 * widthClass - 3 + ((header & ((1 << headerBits) - 1)) >> 2);
    if (width > 15) {
      width = 1 + ((header >> headerBits) & 63);
      headerBits += 6;
    }
    let omitted = -1;
    if (count > 2 && width > 0) {
      omitted = ((header >> headerBits) & 3) - 1;
      headerBits += 2;
    }
    this.position += headerBits;

    for (let i = 0; i < count; i++) {
      if (width === 0 || i === omitted) {
        residuals[2 * i] = residuals[2 * i + 1] = 0;
      } else if (width > 24) {
        this.#wideResidual(residuals, 2 * i, width);
      } else {
        const residual = (this.peek() & ((1 << width) - 1)) - (1 << (width - 1));
        this.position += width;
        residuals[2 * i] = residual;
        residuals[2 * i + 1] = residual >> 31;
      }
    }
    if (this.position > this.#end) malformed("it ends early");
  }

  #wideResidual(pair: Int32Array, at: number, width: number): void {
    pair[at] = this.#take(16) | (this.#take(Math.min(width, 32) - 16) << 16);
    if (width <= 32) pair[at] -= 1 << (width - 1);
    pair[at + 1] = width > 32 ? this.word(width - 32) - (1 << (width - 33)) : pair[at] >> 31;
  }

  /** Skips to the next byte boundary, and refuses padding that is not zero. */
  align(): void {
    if (this.#take(-this.position & 7)) malformed("padding is not zero");
  }

  /** Aligns, and returns a view of the next `n` bytes. */
  raw(n: number): Uint8Array {
    this.align();
    if (8 * n > this.remaining) malformed("it ends early");
    const start = this.position >> 3;
    this.position += 8 * n;
    return this.#bytes.subarray(start, start + n);
  }

  /** Reads a text of at most `maxBytes` bytes. */
  text(maxBytes: number): string {
    return decodeText(this.raw(this.below(maxBytes + 1)), maxBytes);
  }

  /** Aligns, and returns a view of all the bytes that are left. */
  rest(): Uint8Array {
    return this.raw(this.remaining >> 3);
  }

  /** Reports whether anything but padding is left. */
  more(): boolean {
    return this.remaining > 7 || (this.peek() & ((1 << this.remaining) - 1)) > 0;
  }

  /** Throws unless only padding is left. */
  finish(): void {
    if (this.more()) malformed("it has data after its end");
  }
}

/**
 * Returns the last three or fewer bytes. Reading past the end of an array would make the engine slow down every read.
 */
function lastWord(bytes: Uint8Array, at: number): number {
  let word = 0;
  for (let i = bytes.length - 1; i >= at; i--) word = (word << 8) | bytes[i];
  return word;
}

function safe(value: number): number {
  return Number.isSafeInteger(value) ? value : malformed("a number is too wide");
}
